package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.List;
import java.util.function.UnaryOperator;

/** Operators of recommenders and text matchers, and the fused ones that optimised files hold. */
final class RecommenderLowerings {
    private RecommenderLowerings() {}

    static void register(Lowerings table) {
        table.add("cvm x cvm -> y", op -> showsAndClicks(op, op.input("x").withRank(2)))
                .legacy();
        table.oldMany("cos_sim x y", RecommenderLowerings::cosine).legacy();
        table.add("partial_concat x", op -> op.builder().concat(columns(op), 1)).legacy();
        table.add("partial_sum x", op -> columns(op).stream().reduce(Value::add).orElseThrow())
                .legacy();
        table.addMany("match_matrix_tensor x y w -> out tmp", RecommenderLowerings::matchPairs)
                .legacy();
        table.add("fusion_seqpool_concat x", op -> pooled(op, UnaryOperator.identity()))
                .legacy();
        table.add("fusion_seqpool_cvm_concat x cvm", op -> pooled(op, x -> showsAndClicks(op, x)))
                .legacy();
        table.old("fused_embedding_seq_pool w ids", RecommenderLowerings::summedEmbeddings)
                .legacy();
        table.add(
                        "fusion_seqconv_eltadd_relu x filter bias -> out col_mat",
                        op -> SequenceLowerings.convolve(op)
                                .add(op.input("bias").flatten())
                                .map(UnaryFn.RELU))
                .legacy(
                        "fusion_seqconv_eltadd_relu context_length=contextLength context_start=contextStart context_stride=contextStride");
    }

    /** The first two columns count shows and clicks. They become the logarithms of shows and of the rate, or go. */
    private static Value showsAndClicks(OpContext op, Value x) {
        Value rest = x.slice(1, 2, Long.MAX_VALUE);
        if (!op.flag("use_cvm", true)) {
            return rest;
        }
        Value shows = x.slice(1, 0, 1).add(1).log();
        return op.builder().concat(List.of(shows, x.slice(1, 1, 2).add(1).log().sub(shows), rest), 1);
    }

    private static void cosine(OpContext op) {
        Value x = op.input("x").merge(1, op.input("x").rank());
        Value y = op.input("y").reshape(op.input("y").size(0), x.size(1));
        op.result("x_norm", dot(x, x).sqrt());
        op.result("y_norm", dot(y, y).sqrt());
        op.result("out", dot(x, y).div(dot(x, x).sqrt().mul(dot(y, y).sqrt())));
    }

    private static Value dot(Value x, Value y) {
        return x.mul(y).reduce(ReduceOps.Reduction.SUM, 1);
    }

    private static List<Value> columns(OpContext op) {
        int width = op.inputs("x").get(0).withRank(2).dim(1);
        int first = Type.axis(op.integer("start_index", 0), width);
        int length = op.integer("length", -1);
        OperandException.require(
                length <= width - first, "%s columns from %s on exceed the %s that there are", length, first, width);
        return op.inputs("x").stream()
                .map(x -> x.withRank(2).slice(1, first, length < 0 ? width : first + length))
                .toList();
    }

    /** For each pair of sequences, the bilinear forms of every row of the one with every row of the other. */
    private static void matchPairs(OpContext op) {
        Value weights = op.input("w").withRank(3);
        Value forms = weights.size(1);
        Sequences left = Sequences.of(op, "x");
        Sequences right = Sequences.of(op, "y");
        left.count().eq(right.count()).require("X and Y must have as many sequences");
        Value projected = op.input("x")
                .withRank(2)
                .matmul(weights.merge(1, 3))
                .reshape(left.rows().mul(forms), weights.size(2));
        Sequences pairs =
                Sequences.ofLengths(left.lengths().mul(right.lengths()).mul(forms));
        Value height = pairs.spread(left.lengths());
        Value width = pairs.spread(right.lengths());
        Value line = pairs.positions().div(width);
        Value rows = projected.gather(
                0, pairs.spread(left.starts()).add(line.mod(height)).mul(forms).add(line.div(height)));
        Value columns = op.input("y")
                .withRank(2)
                .gather(0, pairs.spread(right.starts()).add(pairs.positions().mod(width)));
        pairs.result(op, "out", dot(rows, columns));
        op.result("tmp", projected.flatten().unsqueeze(1));
    }

    private static Value pooled(OpContext op, UnaryOperator<Value> then) {
        op.dropLod();
        SequenceOps.Summary summary = SequenceOps.Summary.valueOf(op.choice("pooltype", "SUM", "AVERAGE", "SQRT"));
        return op.builder()
                .concat(
                        op.operands("x").stream()
                                .map(x -> then.apply(
                                        Sequences.of(op, x).summarize(x.value().withRank(2), summary, 0)))
                                .toList(),
                        1);
    }

    private static Value summedEmbeddings(OpContext op) {
        op.dropLod();
        op.choice("combiner", "sum");
        Value ids = op.input("ids").merge(1, op.input("ids").rank());
        ids.ge(0).require("an id is negative");
        Value rows = op.input("w").withRank(2).gather(0, ids);
        Value isPadding = ids.eq(ids.literal(op.longValue("padding_idx", -1))).unsqueeze(2);
        return Sequences.of(op, "ids")
                .summarize(isPadding.select(rows.literal(0), rows).merge(1, 3), SequenceOps.Summary.SUM, 0);
    }
}
