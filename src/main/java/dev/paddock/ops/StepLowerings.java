package dev.paddock.ops;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;

/**
 * The operators with which Paddle 1.x loops over sequences a step at a time. A rank table lists the sequences, longest
 * first, so that those still running at any step come first. Here it is a matrix: a row of numbers and one of lengths.
 */
final class StepLowerings {
    private StepLowerings() {}

    static void register(Lowerings table) {
        table.old("lod_rank_table x", StepLowerings::rank).legacy();
        table.old("max_sequence_len rank_table", op -> ranked(op).longest().flatten())
                .legacy();
        table.oldMany("lod_tensor_to_array x rank_table", StepLowerings::toSteps)
                .legacy();
        table.oldMany("array_to_lod_tensor x rank_table", StepLowerings::fromSteps)
                .legacy();
        table.oldMany("shrink_rnn_memory x rank_table i", StepLowerings::shrink).legacy();
        table.oldMany("reorder_lod_tensor_by_rank x rank_table", StepLowerings::reorder)
                .legacy();
        table.old("rnn_memory_helper x", op -> op.input("x")).legacy();
    }

    private static Value rank(OpContext op) {
        op.dropLod();
        if (op.integer("level", 0) != 0) {
            throw op.unsupported("on an inner level of sequences");
        }
        Sequences sequences = flat(op);
        Value order = sequences.longest().sub(sequences.lengths()).apply(new SequenceOps.Regather());
        return op.builder().stack(List.of(order, sequences.lengths().gather(0, order)), 0);
    }

    private static Sequences flat(OpContext op) {
        if (op.operand("x").lod().size() > 1) {
            throw op.unsupported("on sequences of sequences");
        }
        return Sequences.of(op, "x");
    }

    private static Value order(OpContext op) {
        return op.input("rank_table").withRank(2).at(0, 0);
    }

    private static Sequences ranked(OpContext op) {
        return Sequences.ofLengths(op.input("rank_table").withRank(2).at(0, 1));
    }

    /** How many sequences are longer than each of the steps. */
    private static Value running(OpContext op, Value steps) {
        return ranked(op)
                .lengths()
                .gt(steps.reshape(-1, 1))
                .cast(DType.INT64)
                .reduce(ReduceOps.Reduction.SUM, 1)
                .flatten();
    }

    private static void toSteps(OpContext op) {
        Value x = Sequences.ranked(op, "x");
        Sequences sequences = flat(op);
        sequences
                .lengths()
                .gather(0, order(op))
                .eq(ranked(op).lengths())
                .require("its sequences are not those of the rank table");
        Value starts = sequences.starts().gather(0, order(op));
        List<Value> empty = List.of(op.builder().apply(new ArrayOps.Create(x.dtype())));
        List<Value> filled = Recurrence.repeat(
                ranked(op).longest(),
                false,
                empty,
                (step, array) -> List.of(array.get(0)
                        .apply(
                                new ArrayOps.Write(),
                                step,
                                x.gather(
                                        0, starts.slice(0, 0, running(op, step)).add(step)))));
        Sequences.result(op, "out", filled.get(0), List.of());
    }

    private static void fromSteps(OpContext op) {
        Value joined = op.input("x").apply(new ArrayOps.Join(0, false));
        Value places = order(op).apply(new SequenceOps.Regather());
        Sequences steps =
                Sequences.ofLengths(running(op, op.builder().iota(ranked(op).longest())));
        steps.rows().eq(Sequences.rowsOf(joined)).require("its steps do not hold one row for each running sequence");
        Sequences sequences = Sequences.ofLengths(ranked(op).lengths().gather(0, places));
        Value rows = steps.offsets().gather(0, sequences.positions()).add(sequences.spread(places));
        sequences.result(
                op,
                "out",
                Sequences.withDeclaredRank(joined, op.declared("out").get(0)).gather(0, rows));
    }

    private static void shrink(OpContext op) {
        Value x = Sequences.ranked(op, "x");
        Value count = running(op, op.input("i").cast(DType.INT64)).scalar();
        if (op.operand("x").lod().isEmpty()) {
            Sequences.result(op, "out", x.slice(0, 0, count), List.of());
        } else {
            Sequences kept = Sequences.ofOffsets(flat(op).offsets().slice(0, 0, count.add(1)));
            kept.result(op, "out", x.slice(0, 0, kept.rows()));
        }
    }

    private static void reorder(OpContext op) {
        Value x = Sequences.ranked(op, "x");
        if (op.operand("x").lod().isEmpty()) {
            Sequences.result(op, "out", x.gather(0, order(op)), List.of());
        } else {
            Sequences moved = Sequences.ofLengths(flat(op).lengths().gather(0, order(op)));
            moved.result(op, "out", moved.take(x, flat(op).starts().gather(0, order(op))));
        }
    }
}
