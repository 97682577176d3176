package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.Node;
import dev.paddock.graph.ShapeOps;
import java.util.List;

/** Joins images along their channels, a row at a time, so that neither they nor the result need be stored. */
record ChannelConcat(int images) implements LineHead {
    /** Each image that is streamed has buffers of its own. */
    private static final int MOST_IMAGES = 8;

    private static final int LONGEST_ROW = 128 * 1024;

    /** So many channels repay a call for each pixel. */
    private static final int DEEP = 8 * LANES;

    static boolean suits(ShapeOps.Concat op, Node node) {
        return op.axis() == 3
                && node.inputs().size() <= MOST_IMAGES
                && node.inputs().stream()
                        .allMatch(image ->
                                image.rank() == 4 && image.type().dim(3).isKnown() && image.dim(3) >= LANES);
    }

    /** A row is written in several passes, so it must stay in the cache. */
    @Override
    public boolean streams(int[] outShape) {
        return (long) outShape[2] * outShape[3] <= LONGEST_ROW;
    }

    @Override
    public Lines lines(List<Lines> parts, int[] outShape, Epilogue epilogue) {
        int pixels = outShape[2];
        int width = outShape[3];
        int length = pixels * width;
        Lines.Needs needs = new Lines.Needs((long) parts.get(0).count() * (length / 4 + 8L * images), 0, 0);
        for (int i = 1; i < images; i++) {
            needs = needs.beside(parts.get(i));
        }
        return parts.get(0).then(outShape, needs, (scratch, line, target, at) -> {
            for (int i = 0, column = 0; i < images; column += parts.get(i++).shape[3]) {
                Lines part = parts.get(i);
                float[] row = part.fetch(scratch, i, line, 1, 1);
                place(row, part.offset(line), pixels, part.shape[3], target, at + column, width);
            }
            epilogue.finish(scratch, target, at, target, at, line * length, length);
        });
    }

    private static void place(float[] row, int from, int pixels, int channels, float[] target, int at, int width) {
        if (channels >= DEEP) {
            for (int pixel = 0; pixel < pixels; pixel++) {
                System.arraycopy(row, from + pixel * channels, target, at + pixel * width, channels);
            }
            return;
        }
        for (int v = 0; v * LANES < channels; v++) {
            int channel = Simd.vectorStart(v, channels);
            Rows.copy(row, from + channel, channels, target, at + channel, width, pixels);
        }
    }
}
