package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that read at indices. */
final class IndexLowerings {
    private IndexLowerings() {}

    static void register(Lowerings table) {
        table.add("embedding x weight", op -> embedding(op, op.input("x"))).legacy("lookup_table_v2 x=Ids weight=W");
        table.add("embedding_with_scaled_gradient x weight", op -> embedding(op, op.input("x")))
                .legacy();
        table.old("lookup_table ids w", op -> embedding(op, op.input("ids").squeeze(-1)))
                .legacy("lookup_table weight=W");
        table.add("gather x index axis", IndexLowerings::gather).legacy();
        table.add("index_select x index", IndexLowerings::indexSelect).legacy("index_select axis=dim");
        table.add("gather_nd x index", IndexLowerings::gatherNd).legacy();
        table.add("index_sample x index", IndexLowerings::indexSample).legacy();
        table.add("take_along_axis arr indices", IndexLowerings::takeAlongAxis)
                .legacy("take_along_axis arr=Input indices=Index axis=Axis out=Result");
        table.add("masked_select x mask", IndexLowerings::maskedSelect).legacy("masked_select out=Y");
        table.add("nonzero condition", IndexLowerings::nonZero).legacy("where_index");
        table.add("restrict_nonzero condition", IndexLowerings::nonZero);
        table.add("multiplex inputs index", IndexLowerings::multiplex).legacy("multiplex inputs=X index=Ids");
        table.add(
                        "gather_tree ids parents",
                        op -> op.input("ids")
                                .withRank(3)
                                .apply(
                                        new IndexOps.Backtrace(),
                                        op.input("parents").withRank(3)))
                .legacy();
        table.add("shard_index input", IndexLowerings::shardIndex).legacy("shard_index input=X");
    }

    private static Value embedding(OpContext op, Value ids) {
        Value table = op.input("weight").withRank(2);
        Domain.INTEGER.check(ids.type(), "the ids");
        Value rows = ids.cast(DType.INT64);
        Value found = table.gather(0, rows);
        Indices.checkFromFront(rows, table.size(0));
        long padding = op.longValue("padding_idx", -1);
        return padding == -1
                ? found
                : rows.eq(rows.literal(padding)).unsqueeze(-1).select(found.literal(0), found);
    }

    private static Value gather(OpContext op) {
        op.dropLod();
        return Indices.gather(op.input("x"), op.integer("axis", 0), Indices.column(Indices.of(op, "index")));
    }

    private static Value indexSelect(OpContext op) {
        op.dropLod();
        return Indices.gather(
                op.input("x"),
                op.integer("axis", 0),
                Indices.column(Indices.of(op, "index")).flatten());
    }

    private static Value gatherNd(OpContext op) {
        op.dropLod();
        Value x = op.input("x");
        Value index = Indices.of(op, "index");
        return x.merge(0, index.dim(-1)).gather(0, rowsOf(x, index));
    }

    /** The rows that {@code index} names, whose last axis holds coordinates on the leading axes of {@code x}. */
    static Value rowsOf(Value x, Value index) {
        int depth = index.dim(-1);
        require(depth <= x.rank(), "%s has fewer than %s axes to index", x, depth);
        Value rows = Indices.flat(
                x,
                IntStream.range(0, depth).mapToObj(axis -> index.at(-1, axis)).toList());
        return depth == 0 ? rows.broadcast(index.sizes(0, index.rank() - 1)) : rows;
    }

    private static Value indexSample(OpContext op) {
        Value x = op.input("x").withRank(2);
        Value index = Indices.of(op, "index").withRank(2);
        Sizes.requireEqual(x.size(0), index.size(0), "the index and the operand differ in their number of rows");
        Indices.checkFromFront(index, x.size(1));
        return x.apply(new IndexOps.GatherElements(1), index);
    }

    private static Value takeAlongAxis(OpContext op) {
        op.dropLod();
        Value x = op.input("arr").padRank(1);
        Value index = Indices.of(op, "indices");
        int axis = x.axis(op.integer("axis", 0));
        Value found = x.apply(new IndexOps.GatherElements(axis), index.padRank(1));
        Indices.check(index, x.size(axis));
        return index.rank() == 0 ? found.scalar() : found;
    }

    private static Value maskedSelect(OpContext op) {
        op.dropLod();
        Value mask = op.input("mask");
        require(mask.dtype() == DType.BOOL, "the mask is %s, not bool", mask);
        List<Value> both = ArrangeLowerings.broadcastTogether(List.of(op.input("x"), mask));
        return both.get(0).flatten().gather(0, both.get(1).apply(new IndexOps.NonZero()));
    }

    private static Value nonZero(OpContext op) {
        op.dropLod();
        Value x = op.input("condition");
        return x.rank() == 0
                ? x.apply(new IndexOps.NonZero()).unsqueeze(1).slice(1, 0, 0)
                : op.builder().stack(Indices.nonZero(x), 1);
    }

    /** Row i comes from the candidate that index i names. */
    private static Value multiplex(OpContext op) {
        Value candidates = op.builder().stack(op.inputs("inputs"), 0);
        Value chosen = Indices.column(Indices.of(op, "index")).withRank(1);
        Indices.checkFromFront(chosen, candidates.size(0));
        Value rows = Indices.flat(candidates, List.of(chosen, op.builder().iota(chosen.size(0))));
        return candidates.merge(0, 2).gather(0, rows.reshape(chosen.size(0)));
    }

    private static Value shardIndex(OpContext op) {
        Value ids = Indices.of(op, "input");
        long count = op.longValue("index_num", 0);
        long shards = op.longValue("nshards", 0);
        long shard = op.longValue("shard_id", 0);
        require(
                count > 0 && shard >= 0 && shard < shards,
                "there is no shard %s of %s over %s ids",
                shard,
                shards,
                count);
        Indices.checkFromFront(ids, ids.literal(count));
        Value size = ids.literal((count + shards - 1) / shards);
        Value ignored = ids.literal(op.longValue("ignore_value", -1));
        return ids.floorDiv(size)
                .eq(ids.literal(shard))
                .select(ids.mod(size), ignored)
                .cast(op.input("input").dtype());
    }
}
