package dev.paddock.ops;

import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;

/** Losses that compare a prediction with a target, element by element. */
final class LossLowerings {
    private LossLowerings() {}

    private interface Loss {
        Value of(OpContext op, Value x, Value label);
    }

    static void register(Lowerings table) {
        loss(table, "bce_loss x label", LossLowerings::binaryCrossEntropy).legacy();
        loss(table, "sigmoid_cross_entropy_with_logits x label pos_weight", LossLowerings::withLogits)
                .legacy();
        loss(table, "log_loss x label", LossLowerings::logLoss).legacy("log_loss x=Predicted label=Labels out=Loss");
        loss(table, "kldiv_loss x label", LossLowerings::divergence).legacy("kldiv_loss label=Target out=Loss");
        loss(table, "huber_loss x label -> out residual", LossLowerings::huber).legacy("huber_loss label=Y");
        loss(
                        table,
                        "hinge_loss x label",
                        (op, x, label) -> x.literal(1).sub(margin(x, label)).max(0))
                .legacy("hinge_loss x=Logits label=Labels out=Loss");
        table.old("modified_huber_loss x y", LossLowerings::modifiedHuber).legacy();
        table.old("rank_loss label left right", LossLowerings::rankLoss).legacy();
        table.add("identity_loss x", LossLowerings::identity).legacy();
        table.add("label_smooth label prior_dist", op -> Layers.widely(op.input("label"), label -> smooth(op, label)))
                .legacy("label_smooth label=X");
    }

    private static Lowerings.Row loss(Lowerings table, String signature, Loss loss) {
        return table.add(
                signature,
                op -> Layers.widely(op.input("x"), x -> {
                    Layers.requireSameShape(x, op.input("label"), "the input and the label");
                    return loss.of(op, x, Layers.like(op, "label", x));
                }));
    }

    private static Value binaryCrossEntropy(OpContext op, Value x, Value label) {
        x.ge(0).and(x.le(1)).require("a probability is not from 0 to 1");
        return label.sub(1)
                .mul(x.literal(1).sub(x).log().max(-100))
                .sub(label.mul(x.log().max(-100)));
    }

    private static Value withLogits(OpContext op, Value x, Value label) {
        Value surprise = Layers.softplus(x.neg());
        Value weighted = op.has("pos_weight") ? surprise.mul(Layers.like(op, "pos_weight", x)) : surprise;
        Value counted = label.map(UnaryFn.TRUNC).ne(op.number("ignore_index", -100));
        Value loss = counted.select(x.literal(1).sub(label).mul(x).add(weighted), x.literal(0));
        return op.flag("normalize", false)
                ? loss.div(counted.cast(x.dtype()).reduceAll(Reduction.SUM).max(1))
                : loss;
    }

    private static Value logLoss(OpContext op, Value x, Value label) {
        double epsilon = op.number("epsilon", 1e-4);
        return label.sub(1)
                .mul(x.literal(1).sub(x).add(epsilon).log())
                .sub(label.mul(x.add(epsilon).log()));
    }

    private static Value divergence(OpContext op, Value x, Value label) {
        Value loss = op.flag("log_target", false)
                ? label.exp().mul(label.sub(x))
                : label.le(0).select(x.literal(0), label.mul(label.log().sub(x)));
        return switch (op.choice("reduction", "mean", "batchmean", "sum", "none")) {
            case "mean" -> loss.reduceAll(Reduction.MEAN);
            case "batchmean" ->
                loss.reduceAll(Reduction.SUM).div(x.size(0).max(1).cast(x.dtype()));
            case "sum" -> loss.reduceAll(Reduction.SUM);
            default -> loss;
        };
    }

    private static Value huber(OpContext op, Value x, Value label) {
        Value residual = label.sub(x);
        op.result("residual", residual.cast(op.input("x").dtype()));
        Value near = residual.abs().min(op.number("delta", 1));
        return near.mul(residual.abs().sub(near.mul(0.5)));
    }

    /** The score, negated where the label is 0 rather than 1. */
    private static Value margin(Value x, Value label) {
        return x.mul(label.mul(2).sub(1));
    }

    private static Value modifiedHuber(OpContext op) {
        Value margin = margin(op.input("x"), op.input("y"));
        return margin.lt(-1).select(margin.mul(-4), Layers.pow(margin.min(1).sub(1), 2));
    }

    private static Value rankLoss(OpContext op) {
        Value lead = op.input("left").sub(op.input("right"));
        return Layers.softplus(lead).sub(op.input("label").mul(lead));
    }

    private static Value identity(OpContext op) {
        Value x = op.input("x");
        int reduction = op.integer("reduction", 1);
        return switch (reduction) {
            case 0 -> x.reduceAll(Reduction.SUM);
            case 1 -> x.reduceAll(Reduction.MEAN);
            case 2 -> x;
            default -> throw op.unsupported("with reduction = " + reduction);
        };
    }

    private static Value smooth(OpContext op, Value label) {
        double epsilon = op.number("epsilon", 0);
        Value prior = op.has("prior_dist")
                ? Layers.like(op, "prior_dist", label).reshape(label.size(-1))
                : label.literal(1).div(label.size(-1).cast(label.dtype()));
        return label.mul(1 - epsilon).add(prior.mul(epsilon));
    }
}
