package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/** Operators on tensor arrays. An array is a value: a write gives a new one. Positions are tensors of one integer. */
public final class ArrayOps {
    private ArrayOps() {}

    /** Marks the operators of this file, which no kernel runs. */
    public sealed interface ArrayOp extends Op.Single {
        @Override
        default boolean isRepeatable() {
            return false;
        }
    }

    /** An array with no elements. */
    public record Create(DType dtype) implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.emptyArray(dtype);
        }
    }

    /** Takes an array, a position and a tensor. The array grows to reach the position, with gaps if need be. */
    public record Write() implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            checkPosition(in.get(1));
            require(!in.get(2).isArray(), "an array cannot hold another");
            return array(in).join(Type.arrayOf(in.get(2)));
        }
    }

    /**
     * Takes an array and a position, which counts from the end if it is negative. Where nothing was written, it gives
     * an empty vector if it is {@code optional}, and otherwise refuses.
     */
    public record Read(boolean optional) implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            checkPosition(in.get(1));
            return optional ? Type.ofRank(array(in).dtype(), 1) : array(in).element();
        }

        @Override
        public boolean hasEffect() {
            return !optional;
        }
    }

    /** Takes an array and a position, and gives the array without that element. */
    public record Remove() implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            checkPosition(in.get(1));
            return array(in);
        }
    }

    /** Takes an array and a vector of positions, and gives the array of those elements. */
    public record Pick() implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            Domain.INDEX.check(in.get(1), "the positions");
            return array(in);
        }
    }

    /** The number of elements, as an int64 scalar. */
    public record Length() implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            array(in);
            return Type.of(DType.INT64).withContents(List.of(Dim.unknown()));
        }
    }

    /** The size of each element on an axis, or 1 where it has no such axis, as an int64 vector. */
    public record Extents(int axis) implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            array(in);
            return Type.ofRank(DType.INT64, 1);
        }
    }

    /** Joins the elements along an axis, which is a new one if it is to {@code stack} them. */
    public record Join(int axis, boolean stack) implements ArrayOp {
        @Override
        public Type inferOne(List<Type> in) {
            Type element = array(in).element();
            if (!element.hasRank()) {
                return element;
            }
            List<Dim> dims = new ArrayList<>(element.dims());
            if (stack) {
                dims.add(Type.axis(axis, dims.size() + 1), Dim.ONE);
            }
            return element.withDims(dims).withDim(axis, Dim.unknown());
        }
    }

    private static Type array(List<Type> in) {
        require(in.get(0).isArray(), "%s is not a tensor array", in.get(0));
        return in.get(0);
    }

    private static void checkPosition(Type position) {
        Domain.INDEX.check(position, "the position");
        require(!position.elementCount().contradicts(Dim.ONE), "the position is %s, not one number", position);
    }
}
