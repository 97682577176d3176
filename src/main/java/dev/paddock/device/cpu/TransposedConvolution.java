package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.Tensor;
import java.util.List;

/**
 * A two-dimensional transposed convolution of one group, an output row at a time. Each row of the kernel that reaches it
 * is a matrix product of one input row, whose results are added at their columns. Where they lie end to end, as with a
 * 2×2 kernel of stride 2, the product is the row.
 */
final class TransposedConvolution implements LineHead {
    private final Window window;
    private final int height;
    private final int taps;
    private final int channels;
    /** How many rows of the kernel one product covers: all of them, if together they do not fill a vector. */
    private final int together;

    private final Panels panels;
    private final Slabs.Weights weights;
    /** The bias, once for each tap of a kernel row. */
    private final float[] bias;

    TransposedConvolution(NetworkOps.ConvTranspose op, Tensor filter, float[] channelBias, Slabs slabs) {
        window = op.window();
        channels = filter.dim(1);
        height = filter.dim(2);
        taps = filter.dim(3);
        together = height * taps * channels <= LANES ? height : 1;
        panels = new Panels(filter.dim(0), together * taps * channels);
        weights = slabs.pack(Tensor.sizeOf(height / together, panels.size()), packed -> pack(filter, packed));
        bias = new float[panels.width + LANES];
        for (int tap = 0; tap < together * taps; tap++) {
            System.arraycopy(channelBias, 0, bias, tap * channels, channels);
        }
    }

    private void pack(Tensor filter, Packed packed) {
        float[] matrix = new float[panels.depth * panels.width];
        for (int row = 0; row < height; row += together) {
            for (int k = 0; k < panels.depth; k++) {
                Rows.transpose(
                        filter.floats(),
                        (k * channels * height + row) * taps,
                        height * taps,
                        1,
                        matrix,
                        k * panels.width,
                        channels,
                        channels,
                        together * taps);
            }
            panels.packAll(matrix, 0, panels.width, 1, packed, row);
        }
    }

    /** Where kernel rows overlap, an input row is read for several output rows with others in between. */
    @Override
    public boolean takesLines() {
        return height <= window.stride(0) && window.dilation(0) == 1;
    }

    @Override
    public Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue) {
        Lines input = images.get(0);
        Sliding[] axes = Sliding.of(window, input.shape, outShape, axis -> axis == 0 ? height : taps);
        Sliding down = axes[1];
        Sliding across = axes[2];
        boolean tiling = tiles(down) && tiles(across);
        int length = across.out() * channels;
        Lines.Needs needs = new Lines.Needs(
                Gemm.cost((long) input.count() * across.in(), panels.depth, panels.width) * height / together,
                weights.size() + (long) across.in() * panels.width,
                input.isStored() ? 0 : 1);
        return input.then(outShape, needs, (scratch, line, target, at) -> {
            float[] sums = tiling && together == 1 ? Simd.NONE : scratch.floats(Scratch.Use.OUTPUT, length);
            for (int column = 0; !tiling && column < across.out(); column++) {
                System.arraycopy(bias, 0, sums, column * channels, channels);
            }
            for (int tap = 0; tap < height; tap++) {
                int source = down.transposedSource(line % down.out(), tap);
                if (source < 0) {
                    continue;
                }
                float[] products = multiply(scratch, input, line / down.out() * down.in() + source, tap, tiling);
                int first = tap % together * taps * channels;
                if (!tiling) {
                    accumulate(products, first, across, sums);
                } else if (together == 1) {
                    sums = products;
                } else {
                    Rows.transpose(
                            products, first, 1, panels.width, sums, 0, taps * channels, taps * channels, across.in());
                }
            }
            epilogue.finish(scratch, sums, 0, target, at, line * length, length);
        });
    }

    /** An input row times a row of the kernel, or times all of them, which then serves the next output rows too. */
    private float[] multiply(Scratch scratch, Lines input, int source, int tap, boolean withBias) {
        int pixels = input.shape[2];
        float[] products = scratch.floats(Scratch.Use.STAGE, (long) pixels * panels.width);
        int[] held = scratch.table(1);
        if (together > 1 && held[0] == source) {
            return products;
        }
        held[0] = source;
        float[] row = input.fetch(scratch, source);
        float[] start = withBias ? bias : scratch.floats(Scratch.Use.ZEROS, panels.width);
        for (int panel = 0; panel < panels.count; panel++) {
            panels.multiply(
                    panel,
                    row,
                    input.offset(source),
                    panels.depth,
                    pixels,
                    weights.packed(),
                    tap / together * panels.size(),
                    start,
                    0,
                    products,
                    0,
                    panels.width);
        }
        return products;
    }

    private static boolean tiles(Sliding axis) {
        return axis.taps() == axis.stride()
                && axis.dilation() == 1
                && axis.pad() == 0
                && axis.out() == axis.in() * axis.taps();
    }

    private void accumulate(float[] products, int first, Sliding across, float[] line) {
        for (int column = 0; column < across.in(); column++) {
            for (int tap = 0; tap < taps; tap++) {
                int position = column * across.stride() - across.pad() + tap * across.dilation();
                if (position >= 0 && position < across.out()) {
                    Rows.add(
                            products,
                            first + column * panels.width + tap * channels,
                            line,
                            position * channels,
                            channels);
                }
            }
        }
    }
}
