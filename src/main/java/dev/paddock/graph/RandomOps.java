package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.List;

/** Operators that draw at random. A seed of 0 gives new numbers in each run, and any other the same. */
public final class RandomOps {
    private RandomOps() {}

    /** Marks an operator that is never folded or shared. */
    public interface Draw extends Op {
        long seed();

        @Override
        default boolean isRepeatable() {
            return false;
        }
    }

    /** Takes a shape. The numbers are standard normal, or else uniform in [0, 1); with a seed they are Paddle's own. */
    public record Noise(boolean normal, DType dtype, long seed) implements Draw, Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.of(dtype, ShapeOps.sizes(in.get(0)));
        }
    }

    /** Takes a shape, and gives int64 numbers from {@code low} up to, not including, {@code high}. */
    public record Integers(long low, long high, long seed) implements Draw, Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            require(low < high, "there is no integer from %s up to %s", low, high);
            return Type.of(DType.INT64, ShapeOps.sizes(in.get(0)));
        }
    }

    /** A distribution with parameters. */
    public enum Law {
        /** Takes the shape parameter; the scale is 1. */
        GAMMA,
        /** Takes the mean. */
        POISSON,
        /** Takes the number of trials and the chance of each. */
        BINOMIAL
    }

    /** Takes float64 parameters of one shape, and draws a number for each place. */
    public record Sample(Law law, long seed) implements Draw, Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return in.get(0);
        }
    }

    /**
     * Takes float64 weights along the last axis, the number of draws, and perhaps a seed for each row; gives int64
     * positions on that axis.
     */
    public record Choose(boolean replacement, long seed) implements Draw, Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return in.get(0).withDim(-1, ShapeOps.sizes(in.get(1)).get(0)).withDType(DType.INT64);
        }
    }
}
