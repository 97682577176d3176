package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.List;

/** Operators that look along axes. Reduced axes are kept, with size 1. */
public final class ReduceOps {
    private ReduceOps() {}

    /** On booleans, MAX is "any" and MIN is "all". NaN wins in both. */
    public enum Reduction {
        SUM,
        MEAN,
        PROD,
        MAX,
        MIN
    }

    /** The axes are sorted, and counted from the front. */
    public record Reduce(Reduction reduction, List<Integer> axes) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type result = in.get(0).withoutContents();
            for (int axis : axes) {
                result = result.withDim(axis, Dim.ONE);
            }
            return result;
        }
    }

    /** The int64 index of the first largest or smallest element. NaN is passed over, as in Paddle. */
    public record ArgExtreme(int axis, boolean largest) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            require(!in.get(0).dim(axis).is(0), "axis %s of %s is empty", axis, in.get(0));
            return in.get(0).withDim(axis, Dim.ONE).withDType(DType.INT64);
        }
    }

    /** What a {@link Scan} accumulates. */
    public enum Running {
        SUM,
        PROD,
        LOG_SUM_EXP
    }

    /** Running totals along an axis: from its end if {@code reverse}, and without the element itself if {@code exclusive}. */
    public record Scan(Running running, int axis, boolean exclusive, boolean reverse) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            (running == Running.LOG_SUM_EXP ? Domain.FLOAT : Domain.ANY).check(in.get(0), "the operand");
            return in.get(0).withoutContents();
        }
    }

    /** The int64 index of the last largest or smallest element so far. NaN counts as both. */
    public record RunningExtreme(int axis, boolean largest) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return in.get(0).withDType(DType.INT64);
        }
    }

    public record Softmax(int axis) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Domain.FLOAT.check(in.get(0), "the operand");
            return in.get(0);
        }
    }

    /** (x - mean) / sqrt(variance + epsilon), over all axes from {@code firstAxis} on. */
    public record Standardize(int firstAxis, double epsilon) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Domain.FLOAT.check(in.get(0), "the operand");
            return in.get(0);
        }
    }
}
