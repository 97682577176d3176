package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import java.util.List;

/** The parts of gradients that do not compose from other operators. */
public final class GradientOps {
    private GradientOps() {}

    /** Undoes a broadcast that only the run can tell: takes a tensor and a shape that broadcasts to it, and sums down to that. */
    public record SumTo() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            if (!in.get(1).elementCount().isKnown()) {
                return Type.unranked(x.dtype());
            }
            List<Dim> dims = ShapeOps.sizes(in.get(1));
            require(!x.hasRank() || dims.size() <= x.rank(), "%s cannot be summed to the shape %s", x, dims);
            return x.withDims(dims);
        }
    }

    /**
     * Takes the image that a pool took and the cotangent of its result, and gives the image's gradient.
     *
     * @param largest whether the first largest element of a cell gets all of it
     */
    public record PoolGradient(Op.Single pool, boolean largest) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return in.get(0);
        }
    }

    /** Takes the cotangent of a resized image, the spatial sizes that it had before, and the scales; gives its gradient. */
    public record ResizeGradient(NetworkOps.Resize resize) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return resize.inferOne(in);
        }
    }
}
