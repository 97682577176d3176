package dev.paddock.autodiff;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.ReduceOps.Running;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Reductions, scans and normalisations. */
final class ReduceRules {
    private ReduceRules() {}

    static void register(Rules table) {
        reduction(table, Reduction.SUM, (step, axes) -> step.g().broadcast(step.shapeOf(step.x())));
        reduction(table, Reduction.MEAN, ReduceRules::mean);
        reduction(table, Reduction.PROD, ReduceRules::product);
        reduction(table, Reduction.MAX, ReduceRules::extreme);
        reduction(table, Reduction.MIN, ReduceRules::extreme);
        scan(table, Running.SUM, (op, step) -> backward(op, Running.SUM, step.g()));
        scan(table, Running.PROD, ReduceRules::runningProduct);
        scan(table, Running.LOG_SUM_EXP, ReduceRules::runningLogSumExp);
        table.add(
                ReduceOps.Softmax.class,
                (op, step) -> step.give(
                        0,
                        () -> step.g()
                                .sub(step.g().mul(step.y()).reduce(Reduction.SUM, op.axis()))
                                .mul(step.y())));
        table.add(
                ReduceOps.Standardize.class,
                (op, step) -> step.give(0, () -> standardize(op, step.g(), step.x(), step.y())));
    }

    private static void reduction(Rules table, Reduction reduction, BiFunction<Step, int[], Value> formula) {
        table.add(
                ReduceOps.Reduce.class,
                reduction,
                (op, step) -> step.give(
                        0,
                        () -> formula.apply(
                                step,
                                op.axes().stream().mapToInt(Integer::intValue).toArray())));
    }

    private static void scan(Rules table, Running running, BiFunction<ReduceOps.Scan, Step, Value> formula) {
        table.add(ReduceOps.Scan.class, running, (op, step) -> step.give(0, () -> formula.apply(op, step)));
    }

    /** The count may be too large for a 16-bit float. */
    private static Value mean(Step step, int[] axes) {
        Value count = Arrays.stream(axes)
                .mapToObj(axis -> step.sizeOf(step.x(), axis))
                .reduce(step.builder().scalar(DType.INT64, 1), Value::mul);
        DType wide = step.g().dtype() == DType.FLOAT64 ? DType.FLOAT64 : DType.FLOAT32;
        return step.g().cast(wide).div(count.cast(wide)).cast(step.g().dtype()).broadcast(step.shapeOf(step.x()));
    }

    private static Value product(Step step, int[] axes) {
        Value x = step.x();
        return step.g()
                .mul(otherFactors(
                        x,
                        oneForZero(x).reduce(Reduction.PROD, axes),
                        x.eq(0).cast(DType.INT32).reduce(Reduction.SUM, axes)));
    }

    static Value oneForZero(Value x) {
        return x.eq(0).select(x.literal(1), x);
    }

    /** The product without {@code factor}, from the product of the factors that are not zero and the int32 count of those that are. */
    static Value otherFactors(Value factor, Value product, Value zeros) {
        return zeros.gt(factor.eq(0).cast(DType.INT32)).select(factor.literal(0), product.div(oneForZero(factor)));
    }

    private static Value extreme(Step step, int[] axes) {
        Value g = step.g();
        Value wins = step.x().eq(step.y());
        if (Corners.firstTakesAll(step.origin())) {
            Value places = step.builder().iota(wins.count()).reshape(wins.shape());
            Value first = wins.select(places, wins.count()).reduce(Reduction.MIN, axes);
            return places.eq(first).select(g, g.literal(0));
        }
        return wins.select(g.div(wins.cast(g.dtype()).reduce(Reduction.SUM, axes)), g.literal(0));
    }

    /** Accumulates, for each element, over the results that it went into. */
    private static Value backward(ReduceOps.Scan op, Running running, Value terms) {
        return terms.apply(new ReduceOps.Scan(running, op.axis(), op.exclusive(), !op.reverse()));
    }

    /** Dividing by the element serves up to the first zero, whose own gradient is that of a 1 in its place. */
    private static Value runningProduct(ReduceOps.Scan op, Step step) {
        Value x = step.x();
        Value zerosSoFar =
                x.eq(0).cast(DType.INT64).apply(new ReduceOps.Scan(Running.SUM, op.axis(), false, op.reverse()));
        Value firstZero = x.eq(0).and(zerosSoFar.eq(1));
        Value without = firstZero.select(x.literal(1), x).apply(op);
        return firstZero.select(
                backward(op, Running.SUM, step.g().mul(without)),
                backward(op, Running.SUM, step.g().mul(step.y())).div(oneForZero(x)));
    }

    /** The sum of g · exp(x - y), in logarithms so that it cannot overflow, and so for each sign of g apart. */
    private static Value runningLogSumExp(ReduceOps.Scan op, Step step) {
        UnaryOperator<Value> positivePart =
                g -> backward(op, Running.LOG_SUM_EXP, g.max(0).log().sub(step.y()))
                        .add(step.x())
                        .exp();
        return positivePart.apply(step.g()).sub(positivePart.apply(step.g().neg()));
    }

    private static Value standardize(ReduceOps.Standardize op, Value g, Value x, Value y) {
        int[] axes = IntStream.range(op.firstAxis(), x.rank()).toArray();
        Value centred = x.sub(x.reduce(Reduction.MEAN, axes));
        Value deviation = centred.mul(centred)
                .reduce(Reduction.MEAN, axes)
                .add(op.epsilon())
                .sqrt();
        return g.sub(g.reduce(Reduction.MEAN, axes))
                .sub(y.mul(g.mul(y).reduce(Reduction.MEAN, axes)))
                .div(deviation);
    }
}
