package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A convolution as a matrix product of patches and weights. A 1×1 kernel reads the image itself; any other copies a block
 * of patches at a time. Groups narrower than a vector are joined, with zero weights between them.
 */
final class Convolution implements LineHead {
    private static final int NARROWEST_STREAMED = 10;

    private final Window window;
    private final int[] kernel;
    private final int groups;
    private final int joinedTaps;
    private final boolean pointwise;
    private final Gemm gemm;

    Convolution(NetworkOps.Conv op, Tensor filter, float[] bias, Slabs slabs) {
        window = op.window();
        kernel = Arrays.copyOfRange(filter.shape(), 2, filter.rank());
        int taps = Tensor.sizeOf(kernel);
        int groupOut = filter.dim(0) / op.groups();
        int groupIn = filter.dim(1);
        int joined = IntStream.rangeClosed(1, op.groups())
                .filter(n -> op.groups() % n == 0 && n * groupOut >= LANES)
                .findFirst()
                .orElse(op.groups());
        groups = op.groups() / joined;
        pointwise = taps == 1
                && IntStream.range(0, window.rank())
                        .allMatch(axis -> window.stride(axis) == 1
                                && window.padBefore(axis, 1, 1) == 0
                                && window.padAfter(axis, 1, 1) == 0);
        int last = window.rank() - 1;
        joinedTaps = Patches.joinedTaps(kernel[last], window.dilation(last), groups, joined * groupIn);
        Panels panels = new Panels(
                Tensor.sizeOf(taps, joined, groupIn),
                joined * groupOut,
                pointwise ? 2 - joined * groupIn % 2 : joinedTaps * joined * groupIn);
        Slabs.Weights weights =
                slabs.pack(Tensor.sizeOf(groups, panels.size()), packed -> pack(filter, joined, panels, packed));
        gemm = new Gemm(panels, groups, weights, bias);
    }

    private void pack(Tensor filter, int joined, Panels panels, Packed packed) {
        int groupOut = panels.width / joined;
        int groupIn = filter.dim(1);
        int taps = filter.size(2, filter.rank());
        boolean inOrder = taps == 1 && joined == 1;
        // One group's weights, as [output channel, tap, input channel].
        float[] matrix = inOrder ? filter.floats() : new float[panels.depth * panels.width];
        for (int group = 0; group < groups; group++) {
            for (int n = 0; !inOrder && n < panels.width; n++) {
                Rows.transpose(
                        filter.floats(),
                        (group * panels.width + n) * groupIn * taps,
                        taps,
                        1,
                        matrix,
                        n * panels.depth + n / groupOut * groupIn,
                        joined * groupIn,
                        groupIn,
                        taps);
            }
            panels.packAll(matrix, inOrder ? group * panels.width * panels.depth : 0, 1, panels.depth, packed, group);
        }
    }

    /** A row of an image is too little work for weights that come from memory. */
    @Override
    public boolean streams() {
        return window.rank() == 2 && gemm.isCached();
    }

    /** A row of a few pixels would fill no tile. */
    @Override
    public boolean streams(int[] outShape) {
        return outShape[2] >= NARROWEST_STREAMED;
    }

    @Override
    public boolean takesLines() {
        return pointwise;
    }

    @Override
    public Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue) {
        Lines input = images.get(0);
        int pixels = outShape[2];
        Lines.Needs needs = new Lines.Needs(
                groups * Gemm.cost(Tensor.sizeOf(outShape) / outShape[3], gemm.panels.depth, gemm.panels.width),
                gemm.weightCount(),
                0);
        Patches patches = pointwise ? null : patches(input.fetch(Scratch.get(), 0), input.shape, outShape);
        return input.then(outShape, needs, (scratch, line, target, at) -> {
            float[] row = patches == null ? input.fetch(scratch, line) : Simd.NONE;
            gemm.runRows(
                    scratch,
                    row,
                    patches == null ? input.offset(line) : 0,
                    patches,
                    line * pixels,
                    pixels,
                    target,
                    at,
                    epilogue);
        });
    }

    private Patches patches(float[] image, int[] shape, int[] outShape) {
        Sliding[] axes = Sliding.of(window, shape, outShape, axis -> kernel[axis]);
        return new Patches(image, axes, shape[shape.length - 1], groups, joinedTaps);
    }

    @Override
    public void run(Call call, Tensor out, Epilogue epilogue) {
        Tensor x = call.input(0);
        int pixels = out.size() / out.dim(-1);
        if (pointwise) {
            gemm.run(call.host(), x.floats(), x.dim(-1), pixels, out.floats(), epilogue);
        } else {
            gemm.run(call.host(), patches(x.floats(), x.shape(), out.shape()), pixels, out.floats(), epilogue);
        }
    }
}
