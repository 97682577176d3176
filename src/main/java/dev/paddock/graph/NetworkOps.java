package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import java.util.ArrayList;
import java.util.List;

/** The heavy operators of neural networks. Images are channels-last: [batch, spatial axes..., channels]. */
public final class NetworkOps {
    private NetworkOps() {}

    /** An operator that takes data, weights and an optional bias with one element for each of the last output axis. */
    public interface Linear extends Op.Single {}

    /** Multiplies the last two axes; the others broadcast. */
    public record MatMul(boolean transposeA, boolean transposeB) implements Linear {
        @Override
        public Type inferOne(List<Type> in) {
            Type a = in.get(0);
            Type b = in.get(1);
            Domain.NUMBER.check(a, "the operand");
            Domain.checkSame(a, b);
            require(
                    a.rank() >= 2
                            && b.rank() >= 2
                            && !a.dim(transposeA ? -2 : -1).contradicts(b.dim(transposeB ? -1 : -2)),
                    "%s and %s cannot be multiplied",
                    a,
                    b);
            List<Dim> dims = new ArrayList<>(ElementOps.broadcast(
                    a.dims().subList(0, a.rank() - 2), b.dims().subList(0, b.rank() - 2)));
            dims.add(a.dim(transposeA ? -1 : -2));
            dims.add(b.dim(transposeB ? -2 : -1));
            return a.withDims(dims);
        }
    }

    /** The weights are [output channels, input channels / groups, kernel sizes...]. */
    public record Conv(Window window, int groups) implements Linear {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Type weights = in.get(1);
            checkFilter(x, weights, window, groups, weights.dim(1).times(Dim.of(groups)));
            List<Dim> dims = new ArrayList<>(List.of(x.dim(0)));
            for (int axis = 0; axis < window.rank(); axis++) {
                dims.add(window.outputSize(axis, x.dim(axis + 1), weights.dim(axis + 2), false));
            }
            dims.add(weights.dim(0));
            return x.withDims(dims);
        }
    }

    /**
     * The weights are [input channels, output channels / groups, kernel sizes...].
     *
     * @param extra how many outputs to add at the end of each spatial axis
     */
    public record ConvTranspose(Window window, int groups, List<Integer> extra) implements Linear {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Type weights = in.get(1);
            checkFilter(x, weights, window, groups, weights.dim(0));
            require(extra.size() == window.rank(), "the output padding %s needs an entry for each spatial axis", extra);
            List<Dim> dims = new ArrayList<>(List.of(x.dim(0)));
            for (int axis = 0; axis < window.rank(); axis++) {
                dims.add(outputSize(axis, x.dim(axis + 1), weights.dim(axis + 2)));
            }
            dims.add(weights.dim(1).times(Dim.of(groups)));
            return x.withDims(dims);
        }

        private Dim outputSize(int axis, Dim size, Dim kernel) {
            if (!kernel.isKnown()) {
                return Dim.unknown();
            }
            long taps = kernel.value();
            return size.map(in -> {
                long padding = (long) window.padBefore(axis, in, taps) + window.padAfter(axis, in, taps);
                long outputs = (in - 1) * window.stride(axis) + window.span(axis, taps) - padding + extra.get(axis);
                require(outputs > 0, "an input size of %s leaves no output after padding", in);
                return outputs;
            });
        }
    }

    private static void checkFilter(Type x, Type weights, Window window, int groups, Dim channels) {
        Domain.FLOAT.check(x, "the input");
        Domain.checkSame(x, weights);
        require(
                x.rank() == window.rank() + 2 && weights.rank() == x.rank(),
                "the input and the filter %s must have %s axes",
                weights,
                window.rank() + 2);
        require(
                groups > 0 && (!weights.dim(0).isKnown() || weights.dim(0).value() % groups == 0),
                "the filter %s does not split into %s groups",
                weights,
                groups);
        require(
                !x.dim(-1).contradicts(channels),
                "the input has %s channels, but the filter %s takes %s",
                x.dim(-1),
                weights,
                channels);
    }

    /** What a pool makes of its window. */
    public enum Pooling {
        MAX,
        /** Divides by the number of cells inside the input. */
        AVERAGE,
        /** Divides by the number of cells up to the input's end plus the leading padding, as Paddle does. */
        AVERAGE_WITH_PADDING,
        /** Divides by 1. */
        SUM
    }

    public record Pool(Pooling pooling, List<Integer> kernel, Window window, boolean ceil) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type result = image(in.get(0), window.rank());
            require(kernel.size() == window.rank(), "the kernel %s needs a size for each spatial axis", kernel);
            require(window.dilations().stream().allMatch(step -> step == 1), "a pool cannot be dilated");
            for (int axis = 0; axis < window.rank(); axis++) {
                result = result.withDim(
                        axis + 1, window.outputSize(axis, result.dim(axis + 1), Dim.of(kernel.get(axis)), ceil));
            }
            return result;
        }
    }

    /** Takes an image and the output's spatial sizes. Cell i covers floor(i·in/out) up to ceil((i+1)·in/out). */
    public record AdaptivePool(Pooling pooling) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return resized(in.get(0), in.get(1));
        }
    }

    public enum Interpolation {
        NEAREST,
        LINEAR,
        CUBIC
    }

    /**
     * Takes an image, the output's spatial sizes, and a float32 scale for each, or 0 to use the ratio of the sizes.
     *
     * @param halfPixel whether pixel centres, rather than their top left corners, line up
     */
    public record Resize(Interpolation interpolation, boolean alignCorners, boolean halfPixel) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            require(
                    !in.get(2).elementCount().contradicts(in.get(1).elementCount()),
                    "there must be a scale for each spatial axis");
            return resized(in.get(0), in.get(1));
        }
    }

    static Type resized(Type x, Type spatialSizes) {
        List<Dim> sizes = ShapeOps.sizes(spatialSizes);
        Type result = image(x, sizes.size());
        for (int axis = 0; axis < sizes.size(); axis++) {
            require(
                    !sizes.get(axis).is(0) && !x.dim(axis + 1).is(0),
                    "neither the input nor the output size %s may be empty",
                    sizes);
            result = result.withDim(axis + 1, sizes.get(axis));
        }
        return result;
    }

    private static Type image(Type x, int spatialAxes) {
        Domain.NUMBER.check(x, "the input");
        require(x.rank() == spatialAxes + 2, "the input has %s axes, but must have %s", x.rank(), spatialAxes + 2);
        return x;
    }
}
