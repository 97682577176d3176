package dev.paddock.autodiff;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.AlgebraOps.TriangularSolve;
import dev.paddock.graph.Builder;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.NetworkOps.MatMul;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** The factorisations of real matrices that inverses, solutions and determinants are made of, and Fourier transforms. */
final class AlgebraRules {
    private AlgebraRules() {}

    static void register(Rules table) {
        table.add(TriangularSolve.class, AlgebraRules::triangularSolve);
        table.add(AlgebraOps.Cholesky.class, (op, step) -> step.give(0, () -> cholesky(step.g(), step.y())));
        table.add(AlgebraOps.Lu.class, AlgebraRules::lu);
        table.add(AlgebraOps.Fourier.class, AlgebraRules::fourier);
    }

    private static void triangularSolve(TriangularSolve op, Step step) {
        requireReal(op.planes(), step);
        Value a = step.x();
        Value solved = transposed(a).apply(new TriangularSolve(1, !op.upper(), op.unitDiagonal()), step.g());
        step.give(1, () -> LinearRules.overBatches(step, step.operand(1), solved));
        step.give(
                0,
                () -> LinearRules.overBatches(
                        step,
                        a,
                        triangle(
                                solved.apply(new MatMul(false, true), step.y()).neg(),
                                op.upper(),
                                !op.unitDiagonal())));
    }

    /** Symmetric, as in Paddle, though the operator reads only one triangle. */
    private static Value cholesky(Value g, Value u) {
        Value inner = g.apply(new MatMul(false, true), u);
        Value symmetric = triangle(inner, true, true)
                .add(transposed(triangle(inner, true, false)))
                .mul(0.5);
        Op solve = new TriangularSolve(1, true, false);
        return u.apply(solve, transposed(u.apply(solve, symmetric)));
    }

    /** For P A = L U, it is Pᵀ L⁻ᵀ (lower(Lᵀ gL) + upper(gU Uᵀ)) U⁻ᵀ. */
    private static void lu(AlgebraOps.Lu op, Step step) {
        requireReal(op.planes(), step);
        Value both = step.y();
        if (both.dim(-1) != both.dim(-2)) {
            throw Rules.noGradient(step.origin(), " for a matrix that is not square");
        }
        Value gLower = triangle(step.g(), false, false);
        Value fromLower = triangle(both, false, false)
                .apply(new MatMul(true, false), gLower)
                .add(gLower);
        Value fromUpper = triangle(step.g(), true, true).apply(new MatMul(false, true), triangle(both, true, true));
        Value inner = triangle(fromLower, false, false).add(triangle(fromUpper, true, true));
        Value left = transposed(both).apply(new TriangularSolve(1, true, true), inner);
        Value swapped = transposed(both.apply(new TriangularSolve(1, true, false), transposed(left)));
        Value rows =
                step.result(1).apply(new AlgebraOps.RowOrder(), step.builder().vector(both.dim(-1)));
        step.give(
                0,
                () -> swapped.apply(
                        new IndexOps.ScatterElements(both.rank() - 2, IndexOps.Combine.REPLACE),
                        rows.unsqueeze(-1).broadcast(both.shape()),
                        swapped));
    }

    /** The conjugate transform, which is the forward one with the two planes exchanged before and after. */
    private static void fourier(AlgebraOps.Fourier op, Step step) {
        Builder builder = step.builder();
        int[] none = new int[step.x().rank()];
        Value dropped = builder.vector(
                Arrays.copyOf(none, none.length - 1),
                step.x().size(-1).sub(step.y().size(-1)));
        UnaryOperator<Value> whole =
                g -> op.halved() ? g.apply(new ShapeOps.Pad(), builder.vector(none), dropped, g.literal(0)) : g;
        List<Value> planes = builder.applyAll(
                new AlgebraOps.Fourier(false), List.of(whole.apply(step.cotangent(1)), whole.apply(step.cotangent(0))));
        step.give(0, () -> planes.get(1));
        step.give(1, () -> planes.get(0));
    }

    private static void requireReal(int planes, Step step) {
        if (planes != 1) {
            throw Rules.noGradient(step.origin(), " for complex matrices");
        }
    }

    private static Value transposed(Value matrix) {
        return matrix.moveAxis(-1, -2);
    }

    private static Value triangle(Value square, boolean upper, boolean withDiagonal) {
        Value columns = square.builder().iota(square.size(-1));
        Value above = columns.sub(columns.unsqueeze(1));
        return (upper ? above : above.neg()).ge(withDiagonal ? 0 : 1).select(square, square.literal(0));
    }
}
