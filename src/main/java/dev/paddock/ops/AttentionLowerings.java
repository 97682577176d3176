package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.Function;

/** Attention. Heads are [batch, head, position, feature] here; most operators have the position before the head. */
final class AttentionLowerings {
    private AttentionLowerings() {}

    static void register(Lowerings table) {
        table.add(
                        "flash_attn q k v fixed_seed_offset attn_mask",
                        op -> flash(op, op.input("q"), op.input("k"), op.input("v")))
                .legacy();
        table.add("flash_attn_qkvpacked qkv fixed_seed_offset attn_mask", AttentionLowerings::packed)
                .legacy();
        table.add(
                        "flash_attn_unpadded q k v cu_seqlens_q cu_seqlens_k fixed_seed_offset attn_mask max_seqlen_q max_seqlen_k",
                        AttentionLowerings::unpadded)
                .legacy();
        table.add(
                        "memory_efficient_attention query key value attn_mask cu_seqlens_q cu_seqlens_k causal_diagonal seqlen_k max_seqlen_q max_seqlen_k",
                        AttentionLowerings::efficient)
                .legacy(
                        "memory_efficient_attention attn_mask=bias out=output max_seqlen_q=MaxSeqlenQTensor max_seqlen_k=MaxSeqlenKTensor");
        table.add(
                        "fused_softmax_mask x mask",
                        op -> Layers.widely(op.input("x"), x -> ActivationLowerings.softmax(masked(op, "mask", x), -1)))
                .legacy();
        table.add(
                        "fused_softmax_mask_upper_triangle x",
                        op -> Layers.widely(op.input("x"), x -> ActivationLowerings.softmax(causal(x), -1)))
                .legacy();
        table.addMany(
                        "fused_rotary_position_embedding q k v sin cos position_ids -> out_q out_k out_v",
                        AttentionLowerings::rotary)
                .legacy();
    }

    /** The products of queries and keys. A scale that is not positive stands for the usual one. */
    static Value scores(Value q, Value k, double scale) {
        Value scaled =
                scale > 0 ? q.mul(scale) : q.div(q.size(-1).cast(q.dtype()).sqrt());
        return scaled.apply(new NetworkOps.MatMul(false, true), shared(k, q));
    }

    static Value attend(Value scores, Value v) {
        return ActivationLowerings.softmax(scores, -1).matmul(shared(v, scores));
    }

    /** Repeats each head of keys or values for the run of query heads that share it. */
    private static Value shared(Value heads, Value queries) {
        if (heads.type().dim(1).equals(queries.type().dim(1))) {
            return heads;
        }
        Value wanted = queries.size(1);
        wanted.mod(heads.size(1)).eq(0).require("the query heads cannot share the heads of keys and values evenly");
        return heads.gather(1, heads.builder().iota(wanted).floorDiv(wanted.floorDiv(heads.size(1))));
    }

    /** Adds the named mask, if there is one. */
    static Value masked(OpContext op, String mask, Value scores) {
        op.optionalInput(mask).ifPresent(added -> Domain.FLOAT.check(added.type(), "the mask"));
        return Layers.plus(op, mask, scores);
    }

    private static Value only(Value allowed, Value scores) {
        return scores.add(allowed.select(scores.literal(0), scores.literal(Double.NEGATIVE_INFINITY)));
    }

    /** Releases of these kernels line up unequal lengths at different ends, so those are refused. */
    private static Value causal(Value scores) {
        scores.size(-2).eq(scores.size(-1)).require("causal attention needs as many queries as keys");
        Value places = scores.builder().iota(scores.size(-1));
        return only(places.le(places.unsqueeze(1)), scores);
    }

    private static Value heads(Value x) {
        return Layers.real(x).transpose(0, 2, 1, 3);
    }

    private static Value flash(OpContext op, Value q, Value k, Value v) {
        Value scores = masked(op, "attn_mask", scores(heads(q), heads(k), op.number("scale", -1)));
        return attend(op.flag("causal", false) ? causal(scores) : scores, heads(v))
                .transpose(0, 2, 1, 3)
                .cast(q.dtype());
    }

    /** Takes [batch, position, groups + 2, head, feature], in which the last two groups are the keys and values. */
    private static Value packed(OpContext op) {
        Value all = op.input("qkv").withRank(5);
        if (all.dim(2) != 3) {
            throw op.unsupported("with several groups of queries");
        }
        return flash(op, all.at(2, 0), all.at(2, 1), all.at(2, 2));
    }

    private static Value efficient(OpContext op) {
        refuse(op, "cu_seqlens_q", "cu_seqlens_k", "causal_diagonal", "seqlen_k");
        return flash(op, op.input("query"), op.input("key"), op.input("value"));
    }

    static void refuse(OpContext op, String... operands) {
        for (String name : operands) {
            if (op.has(name)) {
                throw op.unsupported("with the operand " + name);
            }
        }
    }

    /** The sequences lie end to end, and each attends only to its own keys. */
    private static Value unpadded(OpContext op) {
        refuse(op, "attn_mask");
        Function<String, Value> heads = name -> heads(op.input(name).withRank(3).unsqueeze(0));
        Value queryStarts = op.vector("cu_seqlens_q");
        Value keyStarts = op.vector("cu_seqlens_k").reshape(queryStarts.size(0));
        Value scores = scores(heads.apply("q"), heads.apply("k"), op.number("scale", -1));
        scores = only(
                sequenceOf(queryStarts, scores.size(2))
                        .eq(sequenceOf(keyStarts, scores.size(3)).flatten()),
                scores);
        if (op.flag("causal", false)) {
            queryStarts.eq(keyStarts).require("causal attention needs as many queries as keys");
            scores = causal(scores);
        }
        return attend(scores, heads.apply("v"))
                .squeeze(0)
                .transpose(1, 0, 2)
                .cast(op.input("q").dtype());
    }

    /** A column that tells, for each position, which sequence holds it. */
    private static Value sequenceOf(Value starts, Value positions) {
        return starts.le(starts.builder().iota(positions).unsqueeze(1))
                .cast(DType.INT64)
                .reduce(Reduction.SUM, 1);
    }

    /** Turns pairs of features, which are neighbours or else half the features apart, by angles that grow with position. */
    private static void rotary(OpContext op) {
        boolean neighbours = op.flag("use_neox_rotary_style", true);
        int time = op.flag("time_major", false) ? 0 : 1;
        if (!neighbours && !op.has("sin")) {
            throw op.unsupported("with halves to turn but no tables of sines and cosines");
        }
        for (String name : List.of("q", "k", "v")) {
            op.optionalInput(name)
                    .ifPresent(input -> op.result("out_" + name, Layers.widely(input.withRank(4), wide -> {
                        Value x = wide.moveAxis(time, 1);
                        int axis = neighbours ? 4 : 3;
                        Value pairs = neighbours ? Layers.splitBy(x, 3, 2) : Layers.splitInto(x, 3, 2);
                        Value turned = op.builder()
                                .concat(List.of(pairs.slice(axis, 1, 2).neg(), pairs.slice(axis, 0, 1)), axis)
                                .reshape(x.shape());
                        return x.mul(wave(op, x, "cos", UnaryFn.COS))
                                .add(turned.mul(wave(op, x, "sin", UnaryFn.SIN)))
                                .moveAxis(1, time);
                    })));
        }
    }

    /** Sines or cosines as [batch, position, 1, feature], from the named table if there is one. */
    private static Value wave(OpContext op, Value x, String table, UnaryFn function) {
        Value positions = op.optionalInput("position_ids")
                .orElseGet(() -> op.builder().iota(x.size(1)).unsqueeze(0))
                .withRank(2)
                .unsqueeze(2);
        if (op.has(table)) {
            return Layers.like(op, table, x).reshape(-1, x.size(3)).gather(0, positions);
        }
        Value exponents = op.builder()
                .iota(x.size(3))
                .cast(x.dtype())
                .div(2)
                .floor()
                .mul(2)
                .div(x.size(3).cast(x.dtype()));
        return positions
                .unsqueeze(3)
                .cast(x.dtype())
                .div(x.literal(op.number("rotary_emb_base", 10_000)).map(BinaryFn.POW, exponents))
                .map(function);
    }
}
