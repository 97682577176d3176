package dev.paddock.passes;

import dev.paddock.graph.ControlOps;
import dev.paddock.graph.DetectionOps;
import dev.paddock.graph.Dim;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SamplingOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Type;
import dev.paddock.passes.RowFact.Rows;
import dev.paddock.passes.RowFact.Shared;
import dev.paddock.passes.RowFact.Sizes;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where each core operator leaves the batch axis. An operator with no rule is taken to mix rows.
 *
 * <p>Two sizes that are multiples of one count need not be provably equal where an operator refuses unequal ones: if the
 * merged run gets past it they are equal in each request too, and if it does not, the requests are run alone.
 */
record RowRules(Counts counts) {
    static final String UNPROVED = "is not known to keep the rows of a batch apart";
    private static final String ALONG = "works along the batch axis";
    private static final String MISMATCH = "combines rows with values that are not laid out by row";
    private static final String STEERED = "takes a weight, size or position from the request's data";

    List<RowFact> apply(Op op, List<RowFact> in) {
        if (op instanceof ControlOps.Assert && in.get(0) instanceof Rows) {
            return List.of();
        }
        List<Type> types = in.stream().map(RowFact::type).toList();
        if (op instanceof ShapeOps.ShapeOf shape && in.get(0) instanceof Rows) {
            return List.of(counts.listOf(shape.inferOne(types)));
        }
        if (op instanceof ShapeOps.View view && in.get(0) instanceof Rows x) {
            return List.of(view(view, x, in));
        }
        List<Type> results = op.infer(types);
        Rows placed = place(op, in, results.isEmpty() ? types.get(0) : results.get(0));
        return results.stream().<RowFact>map(type -> withType(placed, type)).toList();
    }

    /** Inference may have forgotten that the batch axis grows. */
    Rows withType(Rows rows, Type type) {
        if (!type.hasRank()) {
            Entangled.unless(rows.axis() == 0, UNPROVED);
            return new Rows(type, 0, rows.size(), rows.laps());
        }
        Type sized = type.withDim(rows.axis(), rows.size());
        Entangled.unless(counts.growingAxis(sized.dims()) == rows.axis(), UNPROVED);
        return new Rows(sized, rows.axis(), rows.size(), rows.laps());
    }

    private static Rows at(Rows rows, int axis) {
        return new Rows(rows.type(), axis, rows.size(), rows.laps());
    }

    /** The result's batch axis. The type that comes with it means nothing. */
    private Rows place(Op op, List<RowFact> in, Type result) {
        if (op instanceof ElementOps.Elementwise) {
            return broadcast(in);
        } else if (op instanceof ShapeOps.Broadcast) {
            return expand(in.get(0), in.get(1));
        } else if (op instanceof NetworkOps.MatMul product) {
            shared(in.subList(2, in.size()));
            return product(product, in.get(0), in.get(1), result.rank());
        } else if (op instanceof ShapeOps.Transpose transpose) {
            return at(first(in), transpose.order().indexOf(first(in).axis()));
        } else if (op instanceof ShapeOps.Concat concat) {
            return beside(alike(in), List.of(concat.axis()));
        } else if (op instanceof ShapeOps.Slice slice) {
            return slice(slice, in);
        } else if (op instanceof ShapeOps.SliceUpdate update) {
            Rows x = slice(update.slice(), in);
            return broadcast(List.of(x, in.get(3)));
        } else if (op instanceof ShapeOps.Pad) {
            Rows x = first(in);
            Entangled.unless(
                    Stream.of(1, 2)
                            .allMatch(i ->
                                    in.get(i).type().integers().get(x.axis()).is(0)),
                    ALONG);
            return x;
        } else if (op instanceof IndexOps.Gather gather) {
            return gather(gather.axis(), in.get(0), in.get(1));
        } else if (op instanceof IndexOps.Scatter scatter && in.get(0) instanceof Rows x) {
            alike(List.of(gather(scatter.axis(), x, in.get(1)), in.get(2)));
            return x;
        } else if (op instanceof IndexOps.GatherElements gather) {
            return beside(identical(in), List.of(gather.axis()));
        } else if (op instanceof IndexOps.ScatterElements scatter) {
            return beside(identical(in), List.of(scatter.axis()));
        } else if (op instanceof SamplingOps.SamplePoints) {
            return images(alike(in));
        } else if (op instanceof SortOps.SearchSorted
                && in.get(0) instanceof Shared sorted
                && sorted.type().rank() == 1
                && in.get(1) instanceof Rows values) {
            return values;
        } else if (takesImages(op)) {
            return images(first(in));
        }
        List<Integer> axes = axesOf(op, in.get(0).type());
        return beside(first(in), axes);
    }

    private static boolean takesImages(Op op) {
        return op instanceof NetworkOps.Conv
                || op instanceof NetworkOps.ConvTranspose
                || op instanceof NetworkOps.Pool
                || op instanceof NetworkOps.AdaptivePool
                || op instanceof NetworkOps.Resize
                || op instanceof SamplingOps.PoolWithIndex;
    }

    /** The axes along which an operator looks. */
    private static List<Integer> axesOf(Op op, Type x) {
        if (op instanceof ReduceOps.Reduce reduce) {
            return reduce.axes();
        } else if (op instanceof ReduceOps.ArgExtreme extreme) {
            return List.of(extreme.axis());
        } else if (op instanceof ReduceOps.Scan scan) {
            return List.of(scan.axis());
        } else if (op instanceof ReduceOps.RunningExtreme extreme) {
            return List.of(extreme.axis());
        } else if (op instanceof ReduceOps.Softmax softmax) {
            return List.of(softmax.axis());
        } else if (op instanceof SortOps.TopK top) {
            return List.of(top.axis());
        } else if (op instanceof ReduceOps.Standardize norm) {
            return IntStream.range(x.axis(norm.firstAxis()), x.rank()).boxed().toList();
        }
        throw Entangled.because(
                op.getClass().getEnclosingClass() == DetectionOps.class ? "returns stacked boxes" : UNPROVED);
    }

    private static Rows beside(Rows x, List<Integer> axes) {
        Entangled.unless(axes.stream().noneMatch(axis -> x.type().axis(axis) == x.axis()), ALONG);
        return x;
    }

    private static Rows images(Rows x) {
        Entangled.unless(x.axis() == 0, ALONG);
        return x;
    }

    /** The first operand, where the others only say what to do with it. */
    private static Rows first(List<RowFact> in) {
        shared(in.subList(1, in.size()));
        return rows(in.get(0));
    }

    private static Rows rows(RowFact fact) {
        if (fact instanceof Rows rows) {
            return rows;
        }
        throw Entangled.because(fact instanceof Sizes ? SizeRules.LEAK : fact instanceof Shared ? MISMATCH : UNPROVED);
    }

    private static void shared(List<RowFact> facts) {
        for (RowFact fact : facts) {
            Entangled.unless(fact instanceof Shared, fact instanceof Sizes ? SizeRules.LEAK : STEERED);
        }
    }

    /** The operands' common layout, for an operator that refuses unequal sizes. */
    private Rows alike(List<RowFact> in) {
        Rows x = rows(in.get(0));
        for (RowFact fact : in) {
            Rows other = rows(fact);
            Entangled.unless(
                    other.axis() == x.axis()
                            && other.laps().equals(x.laps())
                            && counts.indexOf(other.size()) == counts.indexOf(x.size()),
                    MISMATCH);
        }
        return x;
    }

    private Rows identical(List<RowFact> in) {
        Rows x = alike(in);
        Entangled.unless(in.stream().allMatch(fact -> rows(fact).size().equals(x.size())), MISMATCH);
        return x;
    }

    /** A shared operand must have size 1 on the batch axis: any other might happen to equal the merged size. */
    private Rows broadcast(List<RowFact> in) {
        List<RowFact> varying =
                in.stream().filter(fact -> !(fact instanceof Shared)).toList();
        if (varying.size() == 1 && !varying.get(0).type().hasRank()) {
            Entangled.unless(
                    in.stream().allMatch(fact -> varying.contains(fact) || isOneNumber(fact.type())), UNPROVED);
            return rows(varying.get(0));
        }
        int rank = in.stream().mapToInt(fact -> fact.type().rank()).max().orElseThrow();
        Rows x = alike(varying.stream()
                .<RowFact>map(fact ->
                        at(rows(fact), rows(fact).axis() + rank - fact.type().rank()))
                .toList());
        for (RowFact fact : in) {
            int axis = x.axis() - rank + fact.type().rank();
            Entangled.unless(
                    !(fact instanceof Shared)
                            || axis < 0
                            || fact.type().dim(axis).is(1),
                    MISMATCH);
        }
        return x;
    }

    private static boolean isOneNumber(Type type) {
        return type.rank() <= 1 && type.elementCount().is(1);
    }

    private Rows expand(RowFact x, RowFact shape) {
        Entangled.unless(shape instanceof Shared || shape instanceof Sizes, STEERED);
        Type target = x.type().withDims(ShapeOps.sizes(shape.type()));
        int axis = counts.growingAxis(target.dims());
        Dim laps = x instanceof Rows rows ? rows.laps() : Dim.ONE;
        return broadcast(List.of(x, axis < 0 ? new Shared(target) : new Rows(target, axis, target.dim(axis), laps)));
    }

    private Rows product(NetworkOps.MatMul op, RowFact a, RowFact b, int rank) {
        if (a instanceof Rows x && x.axis() >= x.type().rank() - 2) {
            Entangled.unless(x.axis() == x.type().axis(op.transposeA() ? -1 : -2), ALONG);
            Entangled.unless(b instanceof Shared, "pairs rows with other rows");
            return at(x, rank - 2);
        }
        if (b instanceof Rows y && y.axis() >= y.type().rank() - 2) {
            Entangled.unless(y.axis() == y.type().axis(op.transposeB() ? -2 : -1), ALONG);
            Entangled.unless(a instanceof Shared, "pairs rows with other rows");
            return at(y, rank - 1);
        }
        return broadcast(List.of(a, b));
    }

    /** The batch axis may be sliced only from end to end. */
    private Rows slice(ShapeOps.Slice op, List<RowFact> in) {
        Rows x = rows(in.get(0));
        shared(List.of(in.get(1)));
        Entangled.unless(in.get(2) instanceof Shared || in.get(2) instanceof Sizes, STEERED);
        List<Dim> starts = in.get(1).type().integers();
        List<Dim> ends = in.get(2).type().integers();
        for (int i = 0; i < op.axes().size(); i++) {
            Dim end = ends.get(i);
            if (x.type().axis(op.axes().get(i)) == x.axis()) {
                boolean toTheEnd = end.equals(x.size()) || (end.isKnown() && end.value() >= Tensor.MAX_SIZE);
                Entangled.unless(starts.get(i).is(0) && op.steps().get(i) == 1 && toTheEnd, ALONG);
            } else {
                Entangled.unless(!counts.grows(end), SizeRules.LEAK);
            }
        }
        return x;
    }

    private static Rows gather(int axis, RowFact source, RowFact indices) {
        int along = source.type().axis(axis);
        if (source instanceof Shared) {
            return at(rows(indices), along + rows(indices).axis());
        }
        Rows x = beside(rows(source), List.of(along));
        shared(List.of(indices));
        return x.axis() < along ? x : at(x, x.axis() + indices.type().rank() - 1);
    }

    /** Elements keep their order, so what matters is how many times that order passes through the requests. */
    private Rows view(ShapeOps.View op, Rows x, List<RowFact> in) {
        if (op instanceof ShapeOps.AssumeRank) {
            return withType(x, op.inferOne(List.of(x.type())));
        }
        Type result = op instanceof ShapeOps.Reshape reshape
                ? reshaped(reshape, x, in.get(1))
                : op.inferOne(List.of(x.type()));
        if (op instanceof ShapeOps.DropOnes drop && !result.hasRank()) {
            return withType(beside(x, drop.axes()), result);
        }
        int axis = counts.growingAxis(result.dims());
        Entangled.unless(axis >= 0, "reshapes the batch axis away, or into a size that cannot be followed");
        Dim passes = x.axis() == 0
                ? x.laps()
                : Dim.product(x.type().dims().subList(0, x.axis())).times(x.laps());
        Dim before = Dim.product(result.dims().subList(0, axis));
        Dim size = result.dim(axis);
        Dim laps = passes.dividedBy(before);
        Entangled.unless(
                Counts.divides(before, passes)
                        && Counts.divides(laps, size)
                        && counts.indexOf(size) == counts.indexOf(x.size()),
                "reshapes rows into each other");
        return new Rows(result.withoutContents(), axis, size, laps);
    }

    private Type reshaped(ShapeOps.Reshape op, Rows x, RowFact shape) {
        Entangled.unless(shape instanceof Shared || shape instanceof Sizes, STEERED);
        Type source = x.type();
        if (!source.hasRank()) {
            // Enough stand-in axes for any 0 to copy, and one more for the rest.
            source = Type.ofRank(source.dtype(), shape.type().integers().size() + 1)
                    .withDim(0, x.size());
        }
        List<Dim> asked = shape.type().integers();
        Type result = op.inferOne(List.of(source, shape.type().withContents(asked)));
        // A size that only the run tells may be a 0 that copies the batch axis.
        Entangled.unless(
                !op.zeroCopies()
                        || x.axis() >= asked.size()
                        || asked.get(x.axis()).isKnown()
                        || asked.get(x.axis()).isSize(),
                UNPROVED);
        return result;
    }
}
