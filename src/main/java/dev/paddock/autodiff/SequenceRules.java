package dev.paddock.autodiff;

import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;

/** Operators on rows that offsets divide into sequences. */
final class SequenceRules {
    private SequenceRules() {}

    static void register(Rules table) {
        table.add(SequenceOps.Summarize.class, (op, step) -> step.give(0, () -> summarize(op, step)));
    }

    private static Value summarize(SequenceOps.Summarize op, Step step) {
        Value x = step.x();
        Value offsets = step.operand(1);
        Value owners = offsets.apply(new SequenceOps.Owners(), step.builder().vector(x.size(0)));
        Value rows = step.builder().iota(x.size(0)).alignAt(0, x.rank());
        Value start = offsets.gather(0, owners).alignAt(0, x.rank());
        Value end = offsets.gather(0, owners.add(1)).alignAt(0, x.rank());
        Value g = step.g().gather(0, owners);
        return switch (op.summary()) {
            case SUM -> g;
            case AVERAGE -> g.div(end.sub(start).cast(g.dtype()));
            case SQRT -> g.div(end.sub(start).cast(g.dtype()).sqrt());
            case FIRST -> rows.eq(start).select(g, g.literal(0));
            case LAST -> rows.eq(end.sub(1)).select(g, g.literal(0));
            case MAX, MIN -> {
                // As in Paddle, the first of equal rows takes all.
                Value candidates =
                        x.eq(step.y().gather(0, owners)).select(rows, end).cast(DType.FLOAT64);
                Value first = candidates.apply(new SequenceOps.Summarize(SequenceOps.Summary.MIN, 0), offsets);
                yield rows.cast(DType.FLOAT64).eq(first.gather(0, owners)).select(g, g.literal(0));
            }
        };
    }
}
