package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that read or write at indices. A negative index counts from the end; one out of range is refused. */
public final class IndexOps {
    private IndexOps() {}

    /** How a written element meets the one that is there. Duplicates are applied in order. */
    public enum Combine {
        REPLACE,
        ADD,
        MUL,
        MAX,
        MIN
    }

    /** Takes a tensor and indices, whose axes take the place of {@code axis}. */
    public record Gather(int axis) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Domain.INDEX.check(in.get(1), "the index");
            if (!x.hasRank() || !in.get(1).hasRank()) {
                return Type.unranked(x.dtype());
            }
            List<Dim> dims = new ArrayList<>(x.dims());
            dims.remove(x.axis(axis));
            dims.addAll(axis, in.get(1).dims());
            List<Dim> source = x.contents();
            List<Dim> indices = in.get(1).contents();
            if (source == null
                    || indices == null
                    || !indices.stream()
                            .allMatch(i -> i.isKnown() && i.value() >= -source.size() && i.value() < source.size())) {
                return x.withDims(dims);
            }
            return x.withDims(dims)
                    .withContents(indices.stream()
                            .map(i -> source.get(Math.floorMod(i.value(), source.size())))
                            .toList());
        }
    }

    /** The inverse of {@link Gather}: takes a tensor, indices, and updates shaped as that gather would be. */
    public record Scatter(int axis, Combine combine) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            checkUpdates(new Gather(axis).inferOne(in), in.get(2));
            return in.get(0).withoutContents();
        }
    }

    /** Takes a tensor and indices of its rank, which replace the coordinate on {@code axis}; shaped as the indices. */
    public record GatherElements(int axis) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Type index = in.get(1);
            Domain.INDEX.check(index, "the index");
            require(index.rank() == x.rank(), "the index %s must have the rank of %s", index, x);
            for (int i = 0; i < x.rank(); i++) {
                boolean known = x.dim(i).isKnown() && index.dim(i).isKnown();
                require(
                        i == axis || !known || index.dim(i).value() <= x.dim(i).value(),
                        "the index %s is larger than %s",
                        index,
                        x);
            }
            return x.withDims(index.dims());
        }
    }

    /** The inverse of {@link GatherElements}: takes a tensor, indices, and updates shaped as the indices. */
    public record ScatterElements(int axis, Combine combine) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            checkUpdates(new GatherElements(axis).inferOne(in), in.get(2));
            return in.get(0).withoutContents();
        }
    }

    /** The flat indices of the elements that are not zero, in order. */
    public record NonZero() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.ofRank(DType.INT64, 1);
        }
    }

    /** Takes an int64 vector of counts, and gives each position as many times as its count says. */
    public record Runs() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.ofRank(DType.INT64, 1);
        }
    }

    /** Takes ids and the beams that they came from, both [steps, batch, beams], and follows each last beam back. */
    public record Backtrace() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type ids = in.get(0);
            Type parents = in.get(1);
            Domain.INDEX.check(ids, "the ids");
            Domain.checkSame(ids, parents);
            require(
                    IntStream.range(0, 3).noneMatch(i -> ids.dim(i).contradicts(parents.dim(i))),
                    "the ids %s and the parents %s differ in shape",
                    ids,
                    parents);
            return ids;
        }
    }

    private static void checkUpdates(Type expected, Type updates) {
        Domain.checkSame(expected, updates);
        boolean fits = expected.rank() == updates.rank()
                && IntStream.range(0, expected.rank())
                        .noneMatch(i -> expected.dim(i).contradicts(updates.dim(i)));
        require(fits, "the updates are %s, but the index needs %s", updates, expected);
    }
}
