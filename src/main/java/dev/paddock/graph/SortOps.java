package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.List;

/** Operators that order elements. NaN is the largest, the two zeros are equal, and equal elements keep their order. */
public final class SortOps {
    private SortOps() {}

    /** The int64 indices that sort an axis. */
    public static Value argSort(Value x, int axis, boolean descending) {
        return topIndices(x, axis, x.size(axis), descending);
    }

    /** The int64 indices of the {@code count} largest or smallest elements along an axis, the most extreme first. */
    public static Value topIndices(Value x, int axis, Value count, boolean largest) {
        return x.apply(new TopK(x.axis(axis), largest), x.builder().vector(count));
    }

    /** The elements that such indices point at. */
    public static Value take(Value x, int axis, Value indices) {
        return x.apply(new IndexOps.GatherElements(x.axis(axis)), indices);
    }

    /** Takes a tensor and a vector that holds k; see {@link #topIndices}. */
    public record TopK(int axis, boolean largest) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Domain.ANY.check(x, "the operand");
            List<Dim> counts = in.get(1).elementCount().isKnown() ? in.get(1).integers() : List.of(Dim.anyInteger());
            require(counts.size() == 1, "k must be one number, but is %s", in.get(1));
            Dim k = counts.get(0);
            require(
                    !k.isKnown()
                            || (k.isSize()
                                    && (!x.dim(axis).isKnown()
                                            || k.value() <= x.dim(axis).value())),
                    "it cannot take %s elements from axis %s of %s",
                    k,
                    axis,
                    x);
            return x.withDim(axis, k.isSize() ? k : Dim.unknown()).withDType(DType.INT64);
        }
    }

    /** The int64 indices that sort the rows of a matrix as a dictionary sorts words. */
    public record SortRows() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.of(DType.INT64, in.get(0).dim(0));
        }
    }

    /**
     * Takes sorted rows and values, and counts in int64 the elements of its row that are less than each value, or
     * with {@code right} no greater. A single row serves every value; otherwise all axes but the last must agree.
     */
    public record SearchSorted(boolean right) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type sorted = in.get(0);
            Type values = in.get(1);
            Domain.checkSame(sorted, values);
            boolean fits = sorted.rank() == 1 || (sorted.rank() > 1 && sorted.rank() == values.rank());
            for (int axis = 0; fits && axis < sorted.rank() - 1; axis++) {
                fits = !sorted.dim(axis).contradicts(values.dim(axis));
            }
            require(fits, "the sequences %s and the values %s may differ only on the last axis", sorted, values);
            return values.withDType(DType.INT64);
        }
    }
}
