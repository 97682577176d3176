package dev.paddock.autodiff;

import static dev.paddock.autodiff.BinaryRules.gate;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.List;

/** Functions of one element. A rule reads the result where it can, so that the operand may fuse away. */
final class UnaryRules {
    /** The operand's gradient, from the cotangent, the operand and the result. */
    private interface Formula {
        Value of(Value g, Value x, Value y);
    }

    private static final double ROOT_PI = Math.sqrt(Math.PI);

    private UnaryRules() {}

    static void register(Rules table) {
        for (UnaryFn flat : List.of(
                UnaryFn.SIGN, UnaryFn.FLOOR, UnaryFn.CEIL, UnaryFn.TRUNC, UnaryFn.ROUND_EVEN, UnaryFn.ROUND_AWAY)) {
            table.add(ElementOps.Unary.class, flat, (op, step) -> {});
        }
        table.add(
                ElementOps.Cast.class,
                (op, step) -> step.give(0, () -> step.g().cast(step.x().dtype())));
        table.add(
                ElementOps.Unary.class,
                UnaryFn.SQRT,
                (op, step) -> step.give(
                        0, () -> Corners.ofRoot(step, step.g().mul(0.5).div(step.y()))));
        add(table, UnaryFn.NEG, (g, x, y) -> g.neg());
        add(table, UnaryFn.ABS, (g, x, y) -> gate(g, x).sub(gate(g, x.neg())));
        add(table, UnaryFn.RELU, (g, x, y) -> gate(g, y));
        add(table, UnaryFn.EXP, (g, x, y) -> g.mul(y));
        add(table, UnaryFn.EXPM1, (g, x, y) -> g.mul(y.add(1)));
        add(table, UnaryFn.LOG, (g, x, y) -> g.div(x));
        add(table, UnaryFn.LOG1P, (g, x, y) -> g.div(x.add(1)));
        add(table, UnaryFn.LOG2, (g, x, y) -> g.div(x.mul(Math.log(2))));
        add(table, UnaryFn.LOG10, (g, x, y) -> g.div(x.mul(Math.log(10))));
        add(table, UnaryFn.SIN, (g, x, y) -> g.mul(x.map(UnaryFn.COS)));
        add(table, UnaryFn.COS, (g, x, y) -> g.mul(x.map(UnaryFn.SIN)).neg());
        add(table, UnaryFn.TAN, (g, x, y) -> g.mul(y.mul(y).add(1)));
        add(table, UnaryFn.ASIN, (g, x, y) -> g.div(oneLess(x.mul(x)).sqrt()));
        add(table, UnaryFn.ACOS, (g, x, y) -> g.div(oneLess(x.mul(x)).sqrt()).neg());
        add(table, UnaryFn.ATAN, (g, x, y) -> g.div(x.mul(x).add(1)));
        add(table, UnaryFn.SINH, (g, x, y) -> g.mul(x.map(UnaryFn.COSH)));
        add(table, UnaryFn.COSH, (g, x, y) -> g.mul(x.map(UnaryFn.SINH)));
        add(table, UnaryFn.TANH, (g, x, y) -> g.mul(oneLess(y.mul(y))));
        add(table, UnaryFn.ASINH, (g, x, y) -> g.div(x.mul(x).add(1).sqrt()));
        add(table, UnaryFn.ACOSH, (g, x, y) -> g.div(x.mul(x).sub(1).sqrt()));
        add(table, UnaryFn.ATANH, (g, x, y) -> g.div(oneLess(x.mul(x))));
        add(table, UnaryFn.SIGMOID, (g, x, y) -> g.mul(y).mul(oneLess(y)));
        add(table, UnaryFn.SILU, (g, x, y) -> g.mul(y.mul(oneLess(x.sigmoid())).add(x.sigmoid())));
        add(table, UnaryFn.HARDSWISH, (g, x, y) -> g.mul(hardSwishSlope(x)));
        add(table, UnaryFn.GELU, (g, x, y) -> g.mul(geluSlope(x)));
        add(table, UnaryFn.ERF, (g, x, y) -> g.mul(x.mul(x).neg().exp()).mul(2 / ROOT_PI));
        add(table, UnaryFn.ERFINV, (g, x, y) -> g.mul(y.mul(y).exp()).mul(ROOT_PI / 2));
        add(table, UnaryFn.LGAMMA, (g, x, y) -> g.mul(x.map(UnaryFn.DIGAMMA)));
        add(table, UnaryFn.DIGAMMA, (g, x, y) -> g.mul(x.literal(2).map(BinaryFn.ZETA, x)));
        add(
                table,
                UnaryFn.I0E,
                (g, x, y) -> g.mul(x.map(UnaryFn.I1E).sub(x.map(UnaryFn.SIGN).mul(y))));
        add(
                table,
                UnaryFn.I1E,
                (g, x, y) -> g.mul(x.eq(0)
                        .select(
                                x.literal(0.5),
                                x.map(UnaryFn.I0E)
                                        .sub(x.map(UnaryFn.SIGN).mul(y))
                                        .sub(y.div(x)))));
    }

    private static void add(Rules table, UnaryFn fn, Formula formula) {
        table.add(
                ElementOps.Unary.class, fn, (op, step) -> step.give(0, () -> formula.of(step.g(), step.x(), step.y())));
    }

    static Value oneLess(Value x) {
        return x.literal(1).sub(x);
    }

    /** 0 up to -3, x / 3 + 1/2 between, and 1 from 3 on. */
    private static Value hardSwishSlope(Value x) {
        Value rising = gate(x.mul(1.0 / 3).add(0.5), x.add(3));
        return gate(rising.sub(1), x.literal(3).sub(x)).add(1);
    }

    private static Value geluSlope(Value x) {
        Value distribution = x.mul(Math.sqrt(0.5)).map(UnaryFn.ERF).mul(0.5).add(0.5);
        Value density = x.mul(x).mul(-0.5).exp().mul(Math.sqrt(0.5) / ROOT_PI);
        return x.mul(density).add(distribution);
    }
}
