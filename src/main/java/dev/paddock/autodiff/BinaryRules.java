package dev.paddock.autodiff;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;

/** Element-wise functions of several operands, which broadcast. */
final class BinaryRules {
    /** One operand's gradient before it is summed, from the cotangent, the operands and the result. */
    private interface Formula {
        Value of(Value g, Value a, Value b, Value y);
    }

    private BinaryRules() {}

    static void register(Rules table) {
        add(table, BinaryFn.ADD, (g, a, b, y) -> g, (g, a, b, y) -> g);
        add(table, BinaryFn.SUB, (g, a, b, y) -> g, (g, a, b, y) -> g.neg());
        add(table, BinaryFn.MUL, (g, a, b, y) -> g.mul(b), (g, a, b, y) -> g.mul(a));
        add(
                table,
                BinaryFn.DIV,
                (g, a, b, y) -> g.div(b),
                (g, a, b, y) -> g.mul(y).div(b).neg());
        add(
                table,
                BinaryFn.MOD,
                (g, a, b, y) -> g,
                (g, a, b, y) -> g.mul(a.floorDiv(b)).neg());
        add(
                table,
                BinaryFn.ATAN2,
                (g, a, b, y) -> g.mul(b).div(a.mul(a).add(b.mul(b))),
                (g, a, b, y) -> g.mul(a).div(a.mul(a).add(b.mul(b))).neg());
        table.add(ElementOps.Binary.class, BinaryFn.FLOOR_DIV, (op, step) -> {});
        table.add(
                ElementOps.Binary.class,
                BinaryFn.COPY_SIGN,
                (op, step) ->
                        give(step, 0, (g, a, b, y) -> g.mul(a.map(UnaryFn.SIGN)).mul(y.map(UnaryFn.SIGN))));
        table.add(ElementOps.Binary.class, BinaryFn.POW, (op, step) -> power(step));
        table.add(ElementOps.Binary.class, BinaryFn.MAX, BinaryRules::extreme);
        table.add(ElementOps.Binary.class, BinaryFn.MIN, BinaryRules::extreme);
        bySecondOnly(
                table,
                BinaryFn.GAMMA_Q,
                (g, a, b, y) -> g.mul(a.sub(1)
                                .mul(b.log())
                                .sub(b)
                                .sub(a.map(UnaryFn.LGAMMA))
                                .exp())
                        .neg());
        bySecondOnly(
                table,
                BinaryFn.ZETA,
                (g, a, b, y) -> g.mul(a).mul(a.add(1).map(BinaryFn.ZETA, b)).neg());
        table.add(ElementOps.Select.class, (op, step) -> {
            step.giveBroadcast(1, () -> step.x().select(step.g(), step.g().literal(0)));
            step.giveBroadcast(2, () -> step.x().select(step.g().literal(0), step.g()));
        });
    }

    /** The value where the test is above zero, and 0 elsewhere. Unlike a comparison and a choice, it fuses. */
    static Value gate(Value value, Value test) {
        return value.map(BinaryFn.GATE, test);
    }

    private static void add(Rules table, BinaryFn fn, Formula first, Formula second) {
        table.add(ElementOps.Binary.class, fn, (op, step) -> {
            give(step, 0, first);
            give(step, 1, second);
        });
    }

    private static void bySecondOnly(Rules table, BinaryFn fn, Formula second) {
        table.add(ElementOps.Binary.class, fn, (op, step) -> {
            step.refuse(0);
            give(step, 1, second);
        });
    }

    private static void give(Step step, int operand, Formula formula) {
        step.giveBroadcast(operand, () -> formula.of(step.g(), step.operand(0), step.operand(1), step.y()));
    }

    /** A zero exponent or base makes the power flat in the other. */
    private static void power(Step step) {
        give(step, 0, (g, a, b, y) -> Corners.ofRoot(step, g.mul(gate(b.mul(a.map(BinaryFn.POW, b.sub(1))), b.abs()))));
        give(step, 1, (g, a, b, y) -> g.mul(gate(y.mul(a.log()), a.abs())));
    }

    private static void extreme(ElementOps.Binary op, Step step) {
        Value difference = step.operand(0).sub(step.operand(1));
        Value lead = op.fn() == BinaryFn.MAX ? difference : difference.neg();
        double share = Corners.shareOfATie(step.origin(), op.fn());
        step.giveBroadcast(0, () -> ofWinner(step.g(), lead, share));
        step.giveBroadcast(1, () -> ofWinner(step.g(), lead.neg(), 1 - share));
    }

    /** All of g where the lead is positive, a share of it at a tie, and otherwise exactly 0. */
    private static Value ofWinner(Value g, Value lead, double share) {
        if (share == 0) {
            return gate(g, lead);
        }
        Value weight = gate(g.literal(1 - share), lead)
                .sub(gate(g.literal(share), lead.neg()))
                .add(share);
        return gate(g.mul(weight), weight);
    }
}
