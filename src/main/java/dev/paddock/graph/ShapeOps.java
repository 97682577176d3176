package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Operators that rearrange elements without looking at them. Sizes and bounds come as int64 vectors. */
public final class ShapeOps {
    private ShapeOps() {}

    public record ShapeOf() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            return x.hasRank()
                    ? Type.of(DType.INT64, Dim.of(x.rank())).withContents(x.dims())
                    : Type.ofRank(DType.INT64, 1);
        }
    }

    /** Marks an operator whose output is its first input's elements, in the same order. */
    public interface View extends Op.Single {}

    /**
     * Takes a tensor and its new shape. One size may be -1. With {@code zeroCopies}, 0 means the size as it was, but since
     * Paddle 3 not for an empty tensor.
     */
    public record Reshape(boolean zeroCopies, boolean evenIfEmpty) implements View {
        public Reshape(boolean zeroCopies) {
            this(zeroCopies, false);
        }

        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            List<Dim> asked = in.get(1).integers();
            List<Dim> dims = new ArrayList<>(asked);
            boolean copies = zeroCopies && (evenIfEmpty || !x.elementCount().is(0));
            boolean mayBeEmpty = !evenIfEmpty && !x.elementCount().isKnown();
            int free = -1;
            for (int axis = 0; axis < dims.size(); axis++) {
                Dim dim = dims.get(axis);
                if (dim.is(-1)) {
                    require(free < 0, "the shape %s has more than one -1", asked);
                    free = axis;
                    dims.set(axis, Dim.ONE);
                } else if (dim.is(0) && copies) {
                    boolean copyable = x.hasRank() && axis < x.rank();
                    require(copyable || mayBeEmpty || !x.hasRank(), "%s has no axis %s to copy", x, axis);
                    dims.set(axis, copyable ? x.dim(axis) : Dim.unknown());
                } else if (!dim.isSize()) {
                    require(!dim.isKnown(), "the shape %s has a negative size", asked);
                    dims.set(axis, Dim.unknown());
                }
            }
            Dim count = x.elementCount();
            Dim rest = Dim.product(dims);
            if (free >= 0) {
                dims.set(free, count.is(0) ? sizeLeftInEmpty(x.dims(), dims) : count.dividedBy(rest));
            }
            boolean decided = count.isKnown() && rest.isKnown();
            require(!decided || Dim.product(dims).equals(count), "%s cannot be reshaped to %s", x, asked);
            return x.withDims(dims).withContents(x.contents());
        }

        /** Where another size is 0 already, any would do: it is what the other sizes leave, with the zeros set aside. */
        private static Dim sizeLeftInEmpty(List<Dim> had, List<Dim> asked) {
            if (Dim.product(asked).contradicts(Dim.of(0))) {
                return Dim.of(0);
            }
            if (!asked.stream().allMatch(Dim::isKnown) || !had.stream().allMatch(Dim::isKnown)) {
                return Dim.unknown();
            }
            Dim left = productOfNonZero(had).dividedBy(productOfNonZero(asked));
            return left.isKnown() ? left : Dim.of(0);
        }

        private static Dim productOfNonZero(List<Dim> dims) {
            return Dim.product(dims.stream().filter(dim -> !dim.is(0)).toList());
        }
    }

    /**
     * Output axis i is the next {@code counts[i]} input axes merged, so 0 makes an axis of size 1. Input axes left over
     * at the end must have size 1.
     */
    public record Regroup(List<Integer> counts) implements View {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            List<Dim> dims = new ArrayList<>();
            int next = 0;
            for (int count : counts) {
                dims.add(Dim.product(x.dims().subList(next, next + count)));
                next += count;
            }
            for (Dim dropped : x.dims().subList(next, x.rank())) {
                require(!dropped.contradicts(Dim.ONE), "%s has more than one element where one is needed", x);
            }
            return x.withDims(dims).withContents(x.contents());
        }
    }

    /** Removes axes whose sizes only the run tells, refusing any but 1 even if nothing reads the result. */
    public record Squeeze(List<Integer> axes) implements View {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            for (int axis : axes) {
                require(
                        !x.dim(axis).contradicts(Dim.ONE),
                        "axis %s of %s must have exactly one element; an index may be out of range",
                        axis,
                        x);
            }
            return x.withDims(IntStream.range(0, x.rank())
                    .filter(axis -> !axes.contains(axis))
                    .mapToObj(x::dim)
                    .toList());
        }

        @Override
        public boolean hasEffect() {
            return true;
        }
    }

    /** Removes those of the axes that have size 1, so the rank may differ from run to run. */
    public record DropOnes(List<Integer> axes) implements View {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            if (!axes.stream().allMatch(axis -> x.dim(axis).isKnown())) {
                return Type.unranked(x.dtype());
            }
            return new Squeeze(axes.stream().filter(axis -> x.dim(axis).is(1)).toList()).inferOne(in);
        }
    }

    /** Passes on a tensor whose rank was unknown, refusing any but this one. */
    public record AssumeRank(int rank) implements View {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            require(!x.hasRank() || x.rank() == rank, "%s must have %s axes", x, rank);
            return x.hasRank() ? x : Type.ofRank(x.dtype(), rank);
        }
    }

    /** Output axis i is input axis {@code order[i]}. */
    public record Transpose(List<Integer> order) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            require(
                    order.size() == x.rank() && Set.copyOf(order).size() == x.rank(),
                    "%s is no order of the axes of %s",
                    order,
                    x);
            return x.withDims(order.stream().map(x::dim).toList());
        }
    }

    /** Takes a tensor and a shape, and broadcasts the one against the other. */
    public record Broadcast() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return in.get(0).withDims(ElementOps.broadcast(in.get(0).dims(), sizes(in.get(1))));
        }
    }

    /** Takes a count, and gives the int64 vector 0, 1, ... of that length. */
    public record Iota() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            List<Dim> count = sizes(in.get(0));
            require(count.size() == 1, "a count must be one number, not %s", in.get(0));
            return Type.of(DType.INT64, count);
        }
    }

    public record Concat(int axis) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type first = in.get(0);
            List<Dim> dims = new ArrayList<>(first.dims());
            for (Type part : in.subList(1, in.size())) {
                Domain.checkSame(first, part);
                require(part.rank() == dims.size(), "%s and %s differ in rank", first, part);
                for (int i = 0; i < dims.size(); i++) {
                    Dim dim = part.dim(i);
                    require(
                            i == axis || !dim.contradicts(dims.get(i)),
                            "%s and %s cannot be joined on axis %s",
                            first,
                            part,
                            axis);
                    dims.set(i, i == axis ? dims.get(i).plus(dim) : dim.isKnown() ? dim : dims.get(i));
                }
            }
            Type result = first.withDims(dims);
            boolean followed = Type.isIndex(first.dtype())
                    && dims.size() == 1
                    && dims.get(0).isKnown()
                    && dims.get(0).value() <= Type.MAX_CONTENTS;
            return followed
                    ? result.withContents(in.stream()
                            .flatMap(part -> part.integers().stream())
                            .toList())
                    : result;
        }
    }

    /** Takes a tensor, starts and ends, which count from the end and are clamped as in Python. */
    public record Slice(List<Integer> axes, List<Long> steps) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            List<Dim> starts = in.get(1).integers();
            List<Dim> ends = in.get(2).integers();
            require(
                    starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
                    "the axes %s need as many starts, ends and steps",
                    axes);
            require(Set.copyOf(axes).size() == axes.size(), "the axes %s repeat", axes);
            Type result = x;
            for (int i = 0; i < axes.size(); i++) {
                Dim size = x.dim(axes.get(i));
                Dim start = starts.get(i);
                Dim end = ends.get(i);
                long step = steps.get(i);
                require(step != 0, "a slice's step is 0");
                Dim length = Dim.unknown();
                if (size.isKnown() && start.isKnown() && end.isKnown()) {
                    length = Dim.of(length(start.value(), end.value(), step, size.value()));
                } else if (start.is(0)
                        && step == 1
                        && (end.equals(size) || (end.isKnown() && end.value() >= Tensor.MAX_SIZE))) {
                    length = size;
                } else if (start.is(-1) && step == -1 && end.isKnown() && end.value() < -Tensor.MAX_SIZE) {
                    length = size;
                }
                result = result.withDim(axes.get(i), length);
            }
            List<Dim> contents = x.contents();
            if (contents == null || axes.size() != 1 || !starts.get(0).isKnown() || !result.isStatic()) {
                return result.withoutContents();
            }
            long first = clamp(starts.get(0).value(), steps.get(0), contents.size());
            return result.withContents(LongStream.range(0, result.dim(0).value())
                    .mapToObj(i -> contents.get((int) (first + i * steps.get(0))))
                    .toList());
        }

        /** A bound as an index from the front; going backward, -1 is before the first element. */
        public static long clamp(long bound, long step, long size) {
            long index = bound < 0 ? bound + size : bound;
            return step > 0 ? Math.max(0, Math.min(index, size)) : Math.max(-1, Math.min(index, size - 1));
        }

        private static long length(long start, long end, long step, long size) {
            long span = clamp(end, step, size) - clamp(start, step, size);
            return Long.signum(span) == Long.signum(step) ? (span - Long.signum(step)) / step + 1 : 0;
        }
    }

    /** Takes a tensor, starts, ends and an update that broadcasts to that slice; gives the tensor with it written. */
    public record SliceUpdate(Slice slice) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type target = slice.inferOne(in);
            Type update = in.get(3);
            Domain.checkSame(target, update);
            boolean fits = update.rank() <= target.rank();
            for (int back = 1; fits && back <= update.rank(); back++) {
                fits = update.dim(-back).is(1) || !update.dim(-back).contradicts(target.dim(-back));
            }
            require(fits, "%s cannot be written into a slice of %s", update, target);
            return in.get(0).withoutContents();
        }
    }

    /** Takes a tensor, the amounts before each axis, those after, and the one element to pad with. */
    public record Pad() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            List<Dim> before = sizes(in.get(1));
            List<Dim> after = sizes(in.get(2));
            require(before.size() == x.rank() && after.size() == x.rank(), "%s needs padding for each axis", x);
            Domain.checkSame(x, in.get(3));
            require(!in.get(3).elementCount().contradicts(Dim.ONE), "%s is not one element to pad with", in.get(3));
            return x.withDims(IntStream.range(0, x.rank())
                    .mapToObj(axis -> x.dim(axis).plus(before.get(axis)).plus(after.get(axis)))
                    .toList());
        }
    }

    /** The elements of an integer vector, as sizes. */
    public static List<Dim> sizes(Type vector) {
        List<Dim> asked = vector.integers();
        require(
                asked.stream().allMatch(dim -> dim.isSize() || !dim.isKnown()),
                "the sizes %s must not be negative",
                asked);
        return asked.stream().map(dim -> dim.isSize() ? dim : Dim.unknown()).toList();
    }
}
