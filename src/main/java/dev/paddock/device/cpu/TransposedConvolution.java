package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.Tensor;

/**
 * A two-dimensional transposed convolution of one group, an output row at a time. Each row of the kernel that reaches it
 * is a matrix product of one input row, whose results are added at their columns. Where they lie end to end, as with a
 * 2×2 kernel of stride 2, the product is the row.
 */
final class TransposedConvolution implements Head {
    private final Window window;
    private final int height;
    private final int taps;
    private final int channels;
    private final Panels panels;
    private final float[] packed;
    /** The bias, once for each tap of a kernel row. */
    private final float[] bias;

    TransposedConvolution(NetworkOps.ConvTranspose op, Tensor filter, float[] channelBias) {
        window = op.window();
        channels = filter.dim(1);
        height = filter.dim(2);
        taps = filter.dim(3);
        panels = new Panels(filter.dim(0), taps * channels);
        packed = new float[Tensor.sizeOf(height, panels.size())];
        float[] matrix = new float[panels.depth * panels.width];
        for (int row = 0; row < height; row++) {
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
                        taps);
            }
            panels.packAll(matrix, 0, panels.width, 1, packed, row * panels.size());
        }
        bias = new float[panels.width + LANES];
        for (int tap = 0; tap < taps; tap++) {
            System.arraycopy(channelBias, 0, bias, tap * channels, channels);
        }
    }

    @Override
    public void run(Call call, Tensor out, Epilogue epilogue) {
        Tensor x = call.input(0);
        Sliding[] axes = Sliding.of(window, x.shape(), out.shape(), axis -> axis == 0 ? height : taps);
        Sliding down = axes[1];
        Sliding across = axes[2];
        boolean tiling = tiles(down) && tiles(across);
        int length = across.out() * channels;
        long rowCost = Gemm.cost(across.in(), panels.depth, panels.width) * Simd.ceilDiv(height, down.stride());
        call.parallel(out.dim(0) * down.out(), rowCost, (from, to) -> {
            Scratch scratch = Scratch.get();
            float[] products = scratch.floats(Scratch.Use.STAGE, (long) across.in() * panels.width);
            float[] line = tiling ? products : scratch.floats(Scratch.Use.OUTPUT, length);
            float[] start = tiling ? bias : scratch.floats(Scratch.Use.ZEROS, panels.width);
            for (int row = from; row < to; row++) {
                for (int column = 0; !tiling && column < across.out(); column++) {
                    System.arraycopy(bias, 0, line, column * channels, channels);
                }
                for (int tap = 0; tap < height; tap++) {
                    int source = down.transposedSource(row % down.out(), tap);
                    int at = (row / down.out() * down.in() + source) * across.in() * panels.depth;
                    for (int panel = 0; source >= 0 && panel < panels.count; panel++) {
                        panels.multiply(
                                panel,
                                x.floats(),
                                at,
                                panels.depth,
                                across.in(),
                                packed,
                                tap * panels.size(),
                                start,
                                0,
                                products,
                                0,
                                panels.width);
                    }
                    if (source >= 0 && !tiling) {
                        accumulate(products, across, line);
                    }
                }
                epilogue.finish(scratch, line, 0, out.floats(), row * length, length);
            }
        });
    }

    private static boolean tiles(Sliding axis) {
        return axis.taps() == axis.stride()
                && axis.dilation() == 1
                && axis.pad() == 0
                && axis.out() == axis.in() * axis.taps();
    }

    private void accumulate(float[] products, Sliding across, float[] line) {
        for (int column = 0; column < across.in(); column++) {
            for (int tap = 0; tap < taps; tap++) {
                int position = column * across.stride() - across.pad() + tap * across.dilation();
                if (position >= 0 && position < across.out()) {
                    Rows.add(products, (column * taps + tap) * channels, line, position * channels, channels);
                }
            }
        }
    }
}
