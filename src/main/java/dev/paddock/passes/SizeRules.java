package dev.paddock.passes;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Dim;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.passes.RowFact.Shared;
import dev.paddock.passes.RowFact.Sizes;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows the batch size through shape arithmetic. It may be moved about and multiplied, but must not become data. */
record SizeRules(Counts counts) {
    static final String LEAK = "computes with the size of the batch";

    /** Every operand is {@link Shared} or {@link Sizes}. */
    RowFact apply(Op op, List<RowFact> in) {
        List<Type> types = in.stream().map(RowFact::type).toList();
        if (op instanceof ElementOps.Binary binary) {
            return binary(binary, types);
        }
        if (op instanceof ElementOps.Select select) {
            return select(select, in);
        }
        if (op instanceof ElementOps.Cast cast && Type.isIndex(cast.dtype())) {
            List<Dim> kept = types.get(0).integers().stream()
                    .map(dim ->
                            dim.isKnown() ? Dim.of(narrow(dim.value(), cast)) : dim.isSize() ? dim : Dim.anyInteger())
                    .toList();
            return counts.listOf(cast.inferOne(types).withContents(kept));
        }
        boolean moves = op instanceof ShapeOps.View || op instanceof ShapeOps.Slice || op instanceof IndexOps.Gather;
        Entangled.unless(
                op instanceof ShapeOps.Concat || (moves && in.stream().skip(1).allMatch(Shared.class::isInstance)),
                LEAK);
        return counts.listOf(op.infer(types).get(0));
    }

    private static long narrow(long value, ElementOps.Cast cast) {
        return cast.dtype() == DType.INT32 ? (int) value : value;
    }

    private RowFact binary(ElementOps.Binary op, List<Type> types) {
        Type result = op.inferOne(types);
        List<Dim> left = types.get(0).integers();
        List<Dim> right = types.get(1).integers();
        List<Dim> values = IntStream.range(0, (int) result.elementCount().value())
                .mapToObj(i -> element(op.fn(), left.get(i % left.size()), right.get(i % right.size())))
                .toList();
        // A bool's contents are followed only here, for a select to read.
        return op.fn().isComparison()
                ? new Shared(new Type(DType.BOOL, result.dims(), values, false))
                : counts.listOf(result.withContents(values));
    }

    private Dim element(BinaryFn fn, Dim a, Dim b) {
        if (fn.isComparison()) {
            return compare(fn, a, b);
        }
        boolean grows = counts.grows(a) || counts.grows(b);
        boolean modest = Stream.of(a, b).allMatch(dim -> !dim.isKnown() || Math.abs((double) dim.value()) < 1 << 30);
        Dim value = Dim.anyInteger();
        if (modest && fn == BinaryFn.MUL) {
            value = a.times(b);
        } else if (modest && fn == BinaryFn.ADD) {
            value = a.plus(b);
        } else if (fn == BinaryFn.SUB && b.is(0)) {
            value = a;
        } else if ((fn == BinaryFn.DIV || fn == BinaryFn.FLOOR_DIV) && Counts.divides(b, a)) {
            return a.dividedBy(b);
        } else if (fn == BinaryFn.MAX && a.isSize() && (a.equals(b) || (b.isKnown() && b.value() <= least(a)))) {
            value = a;
        } else if (fn == BinaryFn.MIN && a.equals(b)) {
            value = a;
        }
        Entangled.unless(!grows || value.is(0) || counts.grows(value), LEAK);
        return value;
    }

    private long least(Dim size) {
        return size.isKnown() ? size.value() : counts.isCount(size) ? 1 : 0;
    }

    /** 1 or 0 where that is known. The sign of a size is the same in every run, whatever the batch. */
    private Dim compare(BinaryFn fn, Dim a, Dim b) {
        int order;
        if (a.equals(b)) {
            order = 0;
        } else if (a.isKnown() && b.isKnown()) {
            order = Long.compare(a.value(), b.value());
        } else if (a.isSize() && b.isKnown() && b.value() < least(a)) {
            order = 1;
        } else if (b.isSize() && a.isKnown() && a.value() < least(b)) {
            order = -1;
        } else {
            Entangled.unless(a.is(0) || b.is(0) || !(counts.grows(a) || counts.grows(b)), LEAK);
            return Dim.anyInteger();
        }
        Map<BinaryFn, Boolean> truths = Map.of(
                BinaryFn.EQUAL,
                order == 0,
                BinaryFn.NOT_EQUAL,
                order != 0,
                BinaryFn.LESS,
                order < 0,
                BinaryFn.LESS_EQUAL,
                order <= 0);
        Boolean holds = truths.get(fn);
        return holds == null ? Dim.anyInteger() : Dim.of(holds ? 1 : 0);
    }

    private RowFact select(ElementOps.Select op, List<RowFact> in) {
        Type result = op.inferOne(in.stream().map(RowFact::type).toList());
        List<Dim> truths = truthsOf(in.get(0).type());
        List<Dim> yes = in.get(1).type().integers();
        List<Dim> no = in.get(2).type().integers();
        Entangled.unless(result.rank() <= 1, LEAK);
        List<Dim> values = new ArrayList<>();
        for (int i = 0; i < result.elementCount().value(); i++) {
            Dim truth = truths.get(i % truths.size());
            Dim a = yes.get(i % yes.size());
            Dim b = no.get(i % no.size());
            boolean decided = truth.isKnown() || a.equals(b);
            Entangled.unless(decided || !(counts.grows(a) || counts.grows(b)), LEAK);
            values.add(!decided ? Dim.anyInteger() : truth.is(0) ? b : a);
        }
        return counts.listOf(result.withContents(values));
    }

    private static List<Dim> truthsOf(Type condition) {
        List<Dim> contents = condition.contents();
        return contents == null ? List.of(Dim.anyInteger()) : contents;
    }
}
