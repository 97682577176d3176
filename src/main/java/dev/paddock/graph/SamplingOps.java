package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.List;

/** Operators that pick places in channels-last images. */
public final class SamplingOps {
    private SamplingOps() {}

    /**
     * Takes what the pool does. Gives the first largest element of each cell, and its int32 place in its channel of its
     * image.
     */
    public record PoolWithIndex(Op.Single pool) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            return withIndex(pool.inferOne(in));
        }
    }

    /**
     * Takes an image, the output's spatial sizes, and a number between 0 and 1 that shifts the cells. Gives what {@link
     * PoolWithIndex} does.
     *
     * @param kernel the size of a cell on each axis, or 0 for cells that tile the input
     */
    public record FractionalPool(List<Integer> kernel) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type result = NetworkOps.resized(in.get(0), in.get(1));
            require(kernel.size() == result.rank() - 2, "the kernel %s needs a size for each spatial axis", kernel);
            for (int axis = 0; axis < kernel.size(); axis++) {
                Dim size = in.get(0).dim(axis + 1);
                Dim outputs = result.dim(axis + 1);
                int taps = kernel.get(axis);
                require(
                        taps >= 0
                                && (!size.isKnown()
                                        || !outputs.isKnown()
                                        || outputs.value() + Math.max(taps - 1, 0) <= size.value()),
                        "an input size of %s cannot give %s outputs with the kernel %s",
                        size,
                        outputs,
                        kernel);
            }
            return withIndex(result);
        }
    }

    private static List<Type> withIndex(Type pooled) {
        return List.of(pooled, pooled.withDType(DType.INT32));
    }

    /**
     * Takes an image and points [batch, output axes..., coordinates], counted in pixels with the last spatial axis first.
     * Interpolates linearly; outside the image there are zeros.
     */
    public record SamplePoints() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Type points = in.get(1);
            Domain.FLOAT.check(x, "the input");
            Domain.checkSame(x, points);
            require(
                    x.rank() > 2
                            && points.rank() == x.rank()
                            && !points.dim(-1).contradicts(Dim.of(x.rank() - 2))
                            && !points.dim(0).contradicts(x.dim(0)),
                    "the grid %s does not fit the batch and axes of the input",
                    points);
            return points.withDim(-1, x.dim(-1));
        }
    }
}
