package dev.paddock.device.cuda;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.kernel.Cells;
import dev.paddock.kernel.Taps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Pooling and resizing. The host works out which inputs each output reads, by the rules that the CPU's kernels use. */
final class ImageKernels {
    static final int MOST_AXES = 3;

    private ImageKernels() {}

    static Datum pool(Op op, NetworkOps.Pooling pooling, Job job) {
        Datum x = job.input(0);
        IntStream.Builder table = IntStream.builder();
        for (Cells cells :
                Cells.of(op, withoutImages(x.shape), withoutImages(job.output().shape()))) {
            for (int i = 0; i < cells.out(); i++) {
                table.add(cells.start(i)).add(cells.end(i)).add(cells.divisor(i));
            }
        }
        Datum out = job.allocate(pooling == NetworkOps.Pooling.SUM ? Storage.FLOAT : x.storage());
        launch(job, "pool", table, out)
                .define("LARGEST", pooling == NetworkOps.Pooling.MAX)
                .chain(job.tail().into(job.run(), out))
                .start(Run.blocksFor(out.size));
        return out;
    }

    private static Tensor withoutImages(int[] shape) {
        int[] empty = shape.clone();
        empty[0] = 0;
        return Tensor.zeros(DType.FLOAT32, empty);
    }

    static Datum resize(NetworkOps.Resize op, Job job) {
        Datum x = job.input(0);
        Datum out = job.allocate(x.storage());
        if (Arrays.equals(x.shape, out.shape)) {
            return job.tail().apply(job.run(), x, out);
        }
        int absent = MOST_AXES + 2 - x.shape.length;
        IntStream.Builder table = IntStream.builder();
        long[] counts = {1, 1, 1};
        for (int axis = 0; axis < absent; axis++) {
            table.add(0).add(Float.floatToRawIntBits(1));
        }
        for (int axis = 1; axis < x.shape.length - 1; axis++) {
            Taps taps = new Taps(
                    op, x.dim(axis), out.dim(axis), (float) job.numbers(2).getDouble(axis - 1));
            counts[absent + axis - 1] = taps.count();
            for (int i = 0; i < out.dim(axis); i++) {
                for (int tap = 0; tap < taps.count(); tap++) {
                    table.add(taps.position(i, tap)).add(Float.floatToRawIntBits(taps.weight(i, tap)));
                }
            }
        }
        launch(job, "resize", table, out)
                .pass(counts)
                .chain(job.tail().into(job.run(), out))
                .start(Run.blocksFor(out.size));
        return out;
    }

    private static Launch launch(Job job, String template, IntStream.Builder table, Datum out) {
        int[] entries = table.build().toArray();
        return new Launch(job.run(), template)
                .operand("X", job.input(0))
                .pass(job.run().table(Tensor.of(entries, entries.length)).address(), out.size, out.dim(-1))
                .pass(spatialSizes(job.input(0)))
                .pass(spatialSizes(out));
    }

    private static long[] spatialSizes(Datum image) {
        return IntStream.range(image.shape.length - 1 - MOST_AXES, image.shape.length - 1)
                .mapToLong(axis -> axis < 1 ? 1 : image.dim(axis))
                .toArray();
    }
}
