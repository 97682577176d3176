package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;

/** Operators that read or write at indices. */
final class IndexLowerings {
    private IndexLowerings() {}

    static void register(Lowerings table) {
        table.add("embedding x weight", op -> embedding(op, op.input("x"))).legacy("lookup_table_v2 x=Ids weight=W");
    }

    private static Value embedding(OpContext op, Value ids) {
        Value table = op.input("weight").withRank(2);
        Value rows = ids.cast(DType.INT64);
        rows.ge(0).require("an id is negative, and so out of range");
        Value found = table.gather(0, rows);
        long padding = op.longValue("padding_idx", -1);
        return padding == -1 ? found : rows.eq(rows.literal(padding)).unsqueeze(-1).select(found.literal(0), found);
    }
}
