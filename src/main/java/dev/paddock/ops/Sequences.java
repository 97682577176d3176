package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.tensor.DType;
import java.util.List;

/**
 * Sequences that lie end to end, and the index arithmetic on them.
 *
 * @param offsets where each starts, and where the last ends
 * @param rows how many rows they must cover, as a scalar
 */
record Sequences(Value offsets, Value rows) {
    /** The innermost sequences of an operand. */
    static Sequences of(OpContext op, String name) {
        return at(op, name, levels(op, name).size() - 1);
    }

    /** The sequences of one level of an operand, in rows rather than in sequences of the level below. */
    static Sequences at(OpContext op, String name, int level) {
        List<Value> levels = levels(op, name);
        Value offsets = levels.get(level);
        for (Value below : levels.subList(level + 1, levels.size())) {
            offsets = below.gather(0, offsets);
        }
        return new Sequences(offsets, rowsOf(op.input(name)));
    }

    /** The sequences of an operand, from the operand that gives their lengths if there is one. */
    static Sequences of(OpContext op, String name, String lengths) {
        return op.has(lengths)
                ? new Sequences(ofLengths(op.input(lengths)).offsets(), rowsOf(op.input(name)))
                : of(op, name);
    }

    static Sequences of(OpContext op, Operand operand) {
        List<Value> levels = levels(op, operand);
        return new Sequences(levels.get(levels.size() - 1), rowsOf(operand.value()));
    }

    static List<Value> levels(OpContext op, String name) {
        return levels(op, op.operand(name));
    }

    private static List<Value> levels(OpContext op, Operand operand) {
        if (operand.lod().isEmpty()) {
            throw op.unsupported("on a tensor that is not divided into sequences");
        }
        return operand.lod().stream().map(offsets -> offsets.withRank(1)).toList();
    }

    static Sequences ofOffsets(Value offsets) {
        return new Sequences(offsets, offsets.at(0, -1));
    }

    static Sequences ofLengths(Value lengths) {
        Domain.INDEX.check(lengths.type(), "the length or count");
        return ofOffsets(lengths.flatten().cast(DType.INT64).apply(new SequenceOps.Offsets()));
    }

    /** So many sequences, all of one length. */
    static Sequences even(Value count, Value length) {
        return new Sequences(count.builder().iota(count.add(1)).mul(length), count.mul(length));
    }

    /** So many sequences, given the number of the sequence of each row. */
    static Sequences ofOwners(Value owners, Value count) {
        Value ones = owners.literal(1).broadcast(owners.size(0));
        Value lengths =
                owners.literal(0).broadcast(count).apply(new IndexOps.Scatter(0, IndexOps.Combine.ADD), owners, ones);
        return new Sequences(ofLengths(lengths).offsets(), owners.size(0));
    }

    static Value rowsOf(Value x) {
        return x.shape().at(0, 0);
    }

    /** An operand, with its declared rank if no other is known: a deferred operator could not give offsets. */
    static Value ranked(OpContext op, String name) {
        Value x = op.input(name);
        if (x.type().hasRank()) {
            return x;
        }
        Operation operation = op.operation();
        return op.rule()
                .slot(name, op.rule().operands(), operation.operands().keySet())
                .map(slot -> withDeclaredRank(x, operation.operand(slot).get(0).type()))
                .orElse(x);
    }

    static Value withDeclaredRank(Value x, Declared declared) {
        return !x.type().hasRank() && declared instanceof Declared.Dense dense
                ? x.withRank(dense.dims().size())
                : x;
    }

    /** Sets a result with these levels of offsets and no others. */
    static void result(OpContext op, String name, Value value, List<Value> levels) {
        op.dropLod();
        op.resultOperands(name, List.of(Operand.of(value).withLod(levels)));
    }

    /** Sets a result that is divided into these sequences. */
    void result(OpContext op, String name, Value value) {
        result(op, name, value, List.of(offsets));
    }

    Value count() {
        return lengths().size(0);
    }

    Value starts() {
        return offsets.slice(0, 0, -1);
    }

    Value lengths() {
        return offsets.slice(0, 1, Long.MAX_VALUE).sub(starts());
    }

    Value longest() {
        return offsets.builder().vector(0, lengths()).reduceAll(ReduceOps.Reduction.MAX);
    }

    /** For each row, the number of its sequence. */
    Value owners() {
        return offsets.apply(new SequenceOps.Owners(), offsets.builder().vector(rows));
    }

    /** For each row, its sequence's entry of {@code values}. */
    Value spread(Value values) {
        return values.gather(0, owners());
    }

    /** For each row, its place in its sequence. */
    Value positions() {
        return offsets.builder().iota(rows).sub(spread(offsets));
    }

    /** Fills the sequences with runs of the rows of {@code source}, each from its entry of {@code starts} on. */
    Value take(Value source, Value starts) {
        return source.gather(0, spread(starts).add(positions()));
    }

    /** The sequences that are left when only these rows, in order, are kept. */
    Sequences keeping(Value indices) {
        return ofOwners(owners().gather(0, indices), count());
    }

    Value summarize(Value x, SequenceOps.Summary summary, double ifEmpty) {
        return x.apply(new SequenceOps.Summarize(summary, ifEmpty), offsets);
    }

    /** From [sequences, steps, ...] to the rows that the lengths cover. */
    Value unpad(Value padded) {
        count().eq(padded.size(0)).require("it needs one length for each sequence");
        longest().le(padded.size(1)).require("a length exceeds the number of steps");
        return take(padded.merge(0, 2), offsets.builder().iota(count()).mul(padded.size(1)));
    }

    /** From rows to [sequences, steps, ...], where {@code filler} broadcasts to a row. */
    Value pad(Value x, Value steps, Value filler) {
        Value row = x.sizes(1, x.rank());
        Value places = owners().mul(steps).add(positions());
        return filler.broadcast(count().mul(steps), row)
                .apply(new IndexOps.Scatter(0, IndexOps.Combine.REPLACE), places, x)
                .reshape(count(), steps, row);
    }

    /**
     * For each row, the {@code width} rows of its sequence from {@code first} places after it, as [rows, width, ...].
     * Beyond the sequence come the rows of {@code padding}: those for before it, then those for after it, or one for all.
     */
    Value windows(Value x, int first, int width, Value padding) {
        Builder builder = offsets.builder();
        Value wanted = positions().unsqueeze(1).add(builder.iota(width).add(first));
        Value past = wanted.sub(spread(lengths()).unsqueeze(1));
        Value outside = wanted.lt(0)
                .select(wanted, past)
                .add(Math.max(0, -first))
                .min(padding.size(0).sub(1))
                .add(rows);
        Value index =
                wanted.ge(0).and(past.lt(0)).select(wanted.add(spread(offsets).unsqueeze(1)), outside);
        return builder.concat(List.of(x, padding), 0).gather(0, index);
    }
}
