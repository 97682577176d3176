package dev.paddock.ops;

import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.LossOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Losses whose labels name classes, or sequences of them. */
final class ClassLossLowerings {
    /** What Paddle puts in place of log 0, so that a soft label of 0 cancels it. */
    private static final double LOWEST_LOG = -1e20;

    private ClassLossLowerings() {}

    static void register(Lowerings table) {
        loss(table, "cross_entropy_with_softmax x label -> softmax loss", ClassLossLowerings::withSoftmax)
                .legacy("softmax_with_cross_entropy x=Logits");
        table.old("cross_entropy x label -> y", op -> Layers.widely(op.input("x"), x -> crossEntropy(op, x.log(), -1)))
                .legacy("cross_entropy", "cross_entropy2");
        loss(table, "nll_loss x label weight -> loss total_weight", ClassLossLowerings::likelihood)
                .legacy("nll_loss loss=Out");
        loss(table, "hsigmoid_loss x label w bias path code -> loss pre_out w_out", ClassLossLowerings::hierarchical)
                .legacy("hierarchical_sigmoid path=PathTable code=PathCode loss=Out");
        loss(table, "warpctc x label x_length label_length -> loss", ClassLossLowerings::ctc)
                .legacy("warpctc x=Logits x_length=LogitsLength");
        loss(
                        table,
                        "warprnnt x label x_length label_length -> loss",
                        (op, x) -> aligned(op, new LossOps.Transducer(op.integer("blank", 0)), x.withRank(4)))
                .legacy("warprnnt x=input x_length=input_lengths label_length=label_lengths");
        loss(table, "margin_cross_entropy x label -> softmax loss", ClassLossLowerings::withMargins)
                .legacy("margin_cross_entropy x=Logits");
        loss(
                        table,
                        "nce x label weight bias sample_weight custom_dist_probs custom_dist_alias custom_dist_alias_probs -> loss",
                        ClassLossLowerings::noiseContrast)
                .legacy("nce x=Input loss=Cost");
        table.old("bpr_loss x label -> y", op -> Layers.widely(op.input("x"), x -> pairwiseRanking(op, x)))
                .legacy();
        table.addMany(
                        "class_center_sample label -> remapped_label sampled_local_class_center",
                        ClassLossLowerings::sampleClasses)
                .legacy();
    }

    private static Lowerings.Row loss(Lowerings table, String signature, BiFunction<OpContext, Value, Value> formula) {
        return table.addMany(
                signature, op -> op.result("loss", Layers.widely(op.input("x"), x -> formula.apply(op, x))));
    }

    private static Value withSoftmax(OpContext op, Value x) {
        int axis = op.integer("axis", -1);
        boolean logits = op.flag("use_softmax", true);
        op.result(
                "softmax",
                (logits ? ActivationLowerings.softmax(x, axis) : x)
                        .cast(op.input("x").dtype()));
        return crossEntropy(op, logits ? ActivationLowerings.logSoftmax(x, axis) : x.log(), axis);
    }

    private static Value crossEntropy(OpContext op, Value logs, int axis) {
        if (op.flag("soft_label", false)) {
            Layers.requireSameShape(logs, op.input("label"), "the input and the soft label");
            return logs.max(LOWEST_LOG)
                    .mul(Layers.like(op, "label", logs))
                    .reduce(Reduction.SUM, axis)
                    .neg();
        }
        Value label = labels(op);
        Value counted = label.ne(label.literal(op.longValue("ignore_index", -100)));
        return counted.select(
                pick(logs, counted.select(label, label.literal(0)), axis)
                        .max(LOWEST_LOG)
                        .neg(),
                logs.literal(0));
    }

    /** The inputs are cosines, and that of the label's class becomes cos(m1 · angle + m2) - m3. */
    private static Value withMargins(OpContext op, Value x) {
        requireOneDevice(op);
        Value label = labels(op).reshape(x.size(0), 1);
        Value own = pick(x.withRank(2), label, 1);
        double factor = op.number("margin1", 1);
        double angle = op.number("margin2", 0.5);
        own = factor == 1 && angle == 0
                ? own
                : own.map(UnaryFn.ACOS).mul(factor).add(angle).map(UnaryFn.COS);
        Value logits = op.builder()
                .iota(x.size(1))
                .eq(label)
                .select(own.sub(op.number("margin3", 0)), x)
                .mul(op.number("scale", 64));
        op.result(
                "softmax",
                ActivationLowerings.softmax(logits, 1).cast(op.input("x").dtype()));
        return pick(ActivationLowerings.logSoftmax(logits, 1), label, 1).neg();
    }

    private static Value labels(OpContext op) {
        Domain.INTEGER.check(op.input("label").type(), "the label");
        return op.input("label").cast(DType.INT64);
    }

    /** The score of each label's class. The labels have size 1 on the axis, or lack it. */
    private static Value pick(Value scores, Value label, int axis) {
        int along = scores.axis(axis);
        if (label.rank() == scores.rank() - 1) {
            return pick(scores, label.unsqueeze(along), along).squeeze(along);
        }
        Layers.requireSameShape(scores.slice(along, 0, 1), label, "one class of the input and the label");
        label.ge(0).require("a label is negative");
        return scores.apply(new IndexOps.GatherElements(along), label);
    }

    private static Value likelihood(OpContext op, Value x) {
        Value counted = labels(op).ne(labels(op).literal(op.longValue("ignore_index", -100)));
        Value label = counted.select(labels(op), labels(op).literal(0));
        Value weight = counted.select(
                op.has("weight")
                        ? Layers.like(op, "weight", x).reshape(x.size(1)).gather(0, label)
                        : x.literal(1),
                x.literal(0));
        Value loss = counted.select(pick(x, label, 1).mul(weight).neg(), x.literal(0));
        String reduction = op.choice("reduction", "mean", "sum", "none");
        Value total = reduction.equals("none") ? x.literal(0) : weight.reduceAll(Reduction.SUM);
        op.result("total_weight", total.cast(op.input("x").dtype()));
        return switch (reduction) {
            case "mean" -> loss.reduceAll(Reduction.SUM).div(total.eq(0).select(x.literal(1), total));
            case "sum" -> loss.reduceAll(Reduction.SUM);
            default -> loss;
        };
    }

    private static Value pairwiseRanking(OpContext op, Value x) {
        Value all = Layers.softplus(x.sub(pick(x, labels(op), -1))).reduce(Reduction.SUM, -1);
        // The sum holds the label's own class, which is not a rival.
        return all.sub(Math.log(2)).div(x.size(-1).sub(1).cast(x.dtype()));
    }

    /** A binary decision at each node on the way to the label's leaf. As in Paddle, each step past a short way costs log 2. */
    private static Value hierarchical(OpContext op, Value x) {
        Value nodes;
        Value turns;
        if (op.has("path")) {
            nodes = op.input("path").withRank(2);
            turns = op.input("code").ne(0);
        } else {
            // The tree is a heap, with the classes as its leaves.
            int classes = Layers.positive(op, "num_classes", 2);
            Value label = labels(op).reshape(x.size(0), 1);
            label.ge(0).and(label.lt(classes)).require("a label is not one of the classes");
            int depth = Integer.SIZE - Integer.numberOfLeadingZeros(classes - 1);
            Value ancestors = label.add(classes)
                    .floorDiv(op.builder()
                            .vector(IntStream.range(0, depth)
                                    .mapToObj(level -> 1L << level)
                                    .toList()));
            nodes = ancestors.floorDiv(label.literal(2)).sub(1);
            turns = ancestors.mod(label.literal(2)).ne(0);
        }
        Value steps = op.builder().iota(nodes.size(1));
        Value onPath = steps.lt(nodes.lt(0).select(steps, nodes.size(1)).reduce(Reduction.MIN, 1));
        Value rows = onPath.select(nodes, nodes.literal(0));
        Value scores = onPath.select(scores(op, x, "w", rows).max(-40).min(40), x.literal(0));
        op.result("w_out", op.input("w"));
        return Layers.softplus(turns.select(scores.neg(), scores)).reduce(Reduction.SUM, 1);
    }

    /** How well each row tells its own classes from others drawn at random. */
    private static Value noiseContrast(OpContext op, Value x) {
        Value label = labels(op).reshape(x.size(0), -1);
        label.ge(0).require("a label is negative");
        int draws = Layers.positive(op, "num_neg_samples", 10);
        Value chances = noiseChances(op);
        Value chosen = op.vector("custom_neg_classes");
        Value noise = chosen.dim(0) > 0
                ? chosen.broadcast(x.size(0), 1)
                : chances.apply(
                                new RandomOps.Choose(true, op.longValue("seed", 0)),
                                op.builder().vector(x.size(0).mul(draws)))
                        .reshape(x.size(0), draws);
        Value classes = op.builder().concat(List.of(label, noise), 1);
        Value model = scores(op, x, "weight", classes).sigmoid();
        Value expected = chances.gather(0, classes).mul(draws).cast(x.dtype());
        Value share = op.builder()
                .iota(classes.size(1))
                .lt(label.size(1))
                .select(model, expected)
                .div(model.add(expected));
        Value loss = share.log().neg().reduce(Reduction.SUM, 1);
        return op.has("sample_weight")
                ? loss.mul(Layers.like(op, "sample_weight", x).reshape(x.size(0), 1))
                : loss;
    }

    private static Value noiseChances(OpContext op) {
        int classes = Layers.positive(op, "num_total_classes", 0);
        int sampler = op.integer("sampler", 0);
        Value ranks = op.builder().iota(classes).cast(DType.FLOAT64).add(1);
        return switch (sampler) {
            case 0 -> ranks.literal(1.0 / classes).broadcast(classes);
            case 1 -> ranks.add(1).div(ranks).log().div(Math.log(classes));
            case 2 -> Layers.like(op, "custom_dist_probs", ranks).reshape(classes);
            default -> throw op.unsupported("with sampler = " + sampler);
        };
    }

    /** For each row of {@code x}, the linear scores of some rows of the named weights. */
    private static Value scores(OpContext op, Value x, String weights, Value rows) {
        Value scores = Layers.like(op, weights, x)
                .withRank(2)
                .gather(0, rows)
                .matmul(x.withRank(2).unsqueeze(2))
                .squeeze(2);
        return op.has("bias") ? scores.add(Layers.like(op, "bias", x).flatten().gather(0, rows)) : scores;
    }

    private static Value ctc(OpContext op, Value x) {
        if (!op.has("x_length")) {
            throw op.unsupported("without tensors of lengths");
        }
        return aligned(
                        op,
                        new LossOps.Ctc(op.integer("blank", 0)),
                        ActivationLowerings.logSoftmax(x.transpose(1, 0, 2), 2))
                .unsqueeze(1);
    }

    private static Value aligned(OpContext op, Op loss, Value logs) {
        return logs.apply(
                loss,
                op.input("label").withRank(2),
                op.input("x_length").flatten(),
                op.input("label_length").flatten());
    }

    private static void requireOneDevice(OpContext op) {
        if (op.integer("nranks", 1) != 1) {
            throw op.unsupported("with its classes spread over several devices");
        }
    }

    private static void sampleClasses(OpContext op) {
        requireOneDevice(op);
        long seed = op.flag("fix_seed", false) ? op.longValue("seed", 0) : 0;
        List<Value> results = op.builder()
                .applyAll(
                        new LossOps.SampleClasses(op.integer("num_classes", 0), op.integer("num_samples", 0), seed),
                        List.of(op.input("label")));
        op.result("remapped_label", results.get(0));
        op.result("sampled_local_class_center", results.get(1));
    }
}
