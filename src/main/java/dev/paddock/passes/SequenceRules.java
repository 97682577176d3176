package dev.paddock.passes;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Dim;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.passes.RowFact.Offsets;
import dev.paddock.passes.RowFact.Places;
import dev.paddock.passes.RowFact.Rows;
import dev.paddock.passes.RowFact.Shared;
import dev.paddock.passes.RowFact.Sizes;
import dev.paddock.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows offsets, and the places that are worked out from them, which both move up when requests are joined. */
record SequenceRules(Counts counts) {
    private static final String UNPROVED = "is not known to keep the sequences of a batch apart";

    List<RowFact> apply(Op op, List<RowFact> in) {
        List<Type> results = op.infer(in.stream().map(RowFact::type).toList());
        Entangled.unless(!results.isEmpty(), UNPROVED);
        Type result = results.get(0);
        RowFact first = in.get(0);
        if (op instanceof SequenceOps.Summarize && divides(in.get(1), first)) {
            return List.of(rows(result, ((Offsets) in.get(1)).count()));
        }
        if (op instanceof SequenceOps.Viterbi
                && divides(in.get(1), first)
                && in.stream().skip(2).allMatch(Shared.class::isInstance)) {
            Offsets offsets = (Offsets) in.get(1);
            return List.of(rows(result, offsets.count()), rows(results.get(1), offsets.target()));
        }
        return List.of(single(op, in, result));
    }

    private RowFact single(Op op, List<RowFact> in, Type result) {
        RowFact first = in.get(0);
        if (op instanceof ShapeOps.AssumeRank) {
            return first;
        } else if (op instanceof ShapeOps.ShapeOf && first instanceof Places) {
            return counts.listOf(result);
        } else if (op instanceof ShapeOps.Iota && first instanceof Sizes) {
            return places(result, result.dim(0), result.dim(0), true);
        } else if (op instanceof SequenceOps.Owners
                && first instanceof Offsets offsets
                && in.get(1) instanceof Sizes
                && result.dim(0).equals(offsets.target())) {
            return places(result, offsets.target(), offsets.count(), true);
        } else if (op instanceof ShapeOps.Slice slice
                && first instanceof Offsets offsets
                && slice.steps().equals(List.of(1L))) {
            Dim start = in.get(1).type().integers().get(0);
            Dim end = in.get(2).type().integers().get(0);
            boolean starts = start.is(0) && end.is(-1);
            boolean ends = start.is(1) && end.isKnown() && end.value() >= Tensor.MAX_SIZE;
            Entangled.unless(starts || ends, UNPROVED);
            return places(result, offsets.count(), offsets.target(), false);
        } else if (op instanceof IndexOps.Gather gather && gather.axis() == 0) {
            return gather(first, in.get(1), result);
        } else if (op instanceof ElementOps.Binary binary
                && binary.fn() == BinaryFn.SUB
                && first instanceof Places a
                && in.get(1) instanceof Places b
                && a.size().equals(b.size())
                && a.target().equals(b.target())) {
            return rows(result, a.size());
        }
        throw Entangled.because(first instanceof Offsets ? UNPROVED : RowRules.UNPROVED);
    }

    /** A place that might lie outside its own request would read another's rows. */
    private RowFact gather(RowFact source, RowFact indices, Type result) {
        if (source instanceof Offsets offsets
                && indices instanceof Shared
                && List.of(Dim.of(-1)).equals(indices.type().contents())) {
            return counts.listOf(result.withContents(List.of(offsets.target())));
        }
        if (source instanceof Offsets inner
                && indices instanceof Offsets outer
                && outer.target().equals(inner.count())) {
            return new Offsets(result, outer.count(), inner.target());
        }
        if (indices instanceof Places places && places.inside()) {
            if (source instanceof Offsets offsets && offsets.count().equals(places.target())) {
                return places(result, places.size(), offsets.target(), false);
            }
            if (hasRows(source, places.target())) {
                return rows(result, places.size());
            }
        }
        throw Entangled.because(UNPROVED);
    }

    private static boolean divides(RowFact divider, RowFact divided) {
        return divider instanceof Offsets offsets && hasRows(divided, offsets.target());
    }

    static boolean hasRows(@Nullable RowFact fact, Dim size) {
        return fact instanceof Rows rows
                && rows.axis() == 0
                && rows.laps().is(1)
                && rows.size().equals(size);
    }

    private static Rows rows(Type type, Dim size) {
        return new Rows(type.withDim(0, size), 0, size, Dim.ONE);
    }

    private static Places places(Type type, Dim size, Dim target, boolean inside) {
        return new Places(type.withDim(0, size), size, target, inside);
    }
}
