package dev.paddock.ops;

import static dev.paddock.ops.LogicLowerings.isNan;
import static dev.paddock.ops.ReduceLowerings.neverEmpty;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Spread, medians and counts. */
final class StatisticLowerings {
    private StatisticLowerings() {}

    static void register(Lowerings table) {
        table.add("var x", op -> variance(op).cast(op.input("x").dtype()));
        table.add("std x", op -> variance(op).sqrt().cast(op.input("x").dtype()));
        table.addMany("median x -> out indices", op -> median(op, false));
        table.addMany("nanmedian x -> out indices", op -> median(op, true)).legacy("nanmedian indices=MedianIndex");
        table.add("histogram x weight", StatisticLowerings::histogram).legacy();
        table.add("bincount x weights minlength", StatisticLowerings::binCount).legacy();
        table.addMany("accuracy x indices label -> accuracy correct total", StatisticLowerings::accuracy)
                .legacy("accuracy x=Out");
        // ProgramDesc's auc is left out: it keeps its counts from one run to the next.
        table.addMany(
                "auc x label stat_pos stat_neg ins_tag_weight -> auc stat_pos_out stat_neg_out",
                StatisticLowerings::areaUnderCurve);
    }

    private static Value variance(OpContext op) {
        Domain.FLOAT.check(op.input("x").type(), "the operand");
        double correction = op.number("correction", op.flag("unbiased", true) ? 1 : 0);
        return ReduceLowerings.over(op, DTypes.widened(op.input("x")), (x, axes) -> {
            Value deviation = x.sub(x.reduce(Reduction.MEAN, axes));
            Value count =
                    Arrays.stream(axes).mapToObj(x::size).reduce(x.builder().scalar(DType.INT64, 1), Value::mul);
            return deviation
                    .mul(deviation)
                    .reduce(Reduction.SUM, axes)
                    .div(count.cast(x.dtype()).sub(correction).max(0));
        });
    }

    /** The indices count along the reduced axes taken as one. Averaging gives two for each median. */
    private static void median(OpContext op, boolean skipNan) {
        Value x = op.input("x");
        int[] axes = Arrays.stream(ReduceLowerings.axes(op, x))
                .map(x::axis)
                .distinct()
                .toArray();
        int[] kept = IntStream.range(0, x.rank())
                .filter(axis -> Arrays.stream(axes).noneMatch(reduced -> reduced == axis))
                .toArray();
        Value given = x.transpose(IntStream.concat(Arrays.stream(kept), Arrays.stream(axes))
                        .toArray())
                .merge(kept.length, x.rank());
        Value nans = isNan(given).cast(DType.INT64).reduce(Reduction.SUM, -1);
        Value count = given.size(-1).sub(nans);
        Value rows = x.dtype().isFloat() ? neverEmpty(given, -1, Double.NaN) : given;
        Value order = SortOps.argSort(rows, -1, false);
        // NaN sorts last, so the first one follows the numbers.
        Value spoilt = skipNan ? count.eq(0) : nans.gt(0);
        Value low = SortOps.take(order, -1, spoilt.select(count, count.sub(1).div(2)));
        Value high = SortOps.take(order, -1, spoilt.select(count, count.div(2)));
        Value middle = SortOps.take(rows, -1, low);
        boolean averages = op.choice("mode", "avg", "min").equals("avg");
        if (averages) {
            middle = low.eq(high)
                    .select(middle, middle.add(SortOps.take(rows, -1, high)).div(2));
        }
        Value indices = averages ? op.builder().concat(List.of(low, high), -1) : low;
        if (skipNan) {
            indices = spoilt.select(indices.literal(-1), indices);
        }
        boolean keep = op.flag("keepdim", true);
        Value shape = op.builder()
                .vector(IntStream.range(0, x.rank())
                        .filter(axis -> keep || Arrays.binarySearch(kept, axis) >= 0)
                        .mapToObj(axis -> Arrays.binarySearch(kept, axis) >= 0 ? x.size(axis) : (Object) 1)
                        .toList());
        op.result("out", middle.reshape(shape));
        op.result("indices", averages ? indices.reshape(shape, 2) : indices.reshape(shape));
    }

    private static Value histogram(OpContext op) {
        Value given = op.input("x").flatten();
        Value x = given.dtype().isFloat() ? given : given.cast(DType.INT64);
        long bins = op.longValue("bins", 100);
        OperandException.require(bins > 0, "it needs at least one bin, but has %s", bins);
        Value low = op.scalar("min", x.dtype(), 0);
        Value high = op.scalar("max", x.dtype(), 0);
        if (low.constant().getDouble(0) == high.constant().getDouble(0)) {
            Value least = neverEmpty(x, 0, 0).reduceAll(Reduction.MIN);
            Value most = neverEmpty(x, 0, 0).reduceAll(Reduction.MAX);
            Value margin = least.eq(most).cast(x.dtype());
            low = least.sub(margin);
            high = most.add(margin);
        }
        Value range = high.sub(low);
        range.ge(0)
                .and(LogicLowerings.isFinite(range))
                .require("its range must be finite, with min no greater than max");
        Value inside = x.ge(low).and(x.le(high));
        Value bin = x.sub(low)
                .mul(x.literal(bins))
                .div(range)
                .cast(DType.INT64)
                .max(0)
                .min(op.builder().scalar(DType.INT64, bins - 1));
        boolean density = op.flag("density", false);
        Value weights = op.optionalInput("weight")
                .map(weight -> weight.flatten().cast(DType.FLOAT32))
                .orElseGet(() -> op.builder().scalar(density ? DType.FLOAT32 : DType.INT64, 1));
        Value totals = tally(bins, bin, inside.select(weights, weights.literal(0)));
        op.dropLod();
        return density
                ? totals.mul(totals.literal(bins).div(range.cast(DType.FLOAT32)).div(totals.reduceAll(Reduction.SUM)))
                : totals;
    }

    private static Value binCount(OpContext op) {
        Builder builder = op.builder();
        Value x = op.input("x").withRank(1);
        Domain.INDEX.check(x.type(), "the operand");
        x.ge(0).require("it cannot count negative numbers");
        Value bins = builder.vector(x, -1).reduceAll(Reduction.MAX).add(1).max(op.scalar("minlength", DType.INT64, 0));
        Value weights = op.optionalInput("weights")
                .map(weight -> weight.dtype() == DType.FLOAT32 ? weight : weight.cast(DType.FLOAT64))
                .orElseGet(() -> builder.scalar(DType.INT64, 1).broadcast(x.shape()));
        op.dropLod();
        return tally(bins, x, weights);
    }

    private static Value tally(Object bins, Value indices, Value weights) {
        return weights.literal(0)
                .broadcast(bins)
                .apply(new IndexOps.Scatter(0, IndexOps.Combine.ADD), indices, weights);
    }

    private static void accuracy(OpContext op) {
        Value guesses = op.input("indices").withRank(2);
        Value hits = guesses.eq(op.input("label").flatten().unsqueeze(1).cast(guesses.dtype()))
                .reduce(Reduction.MAX, 1);
        Value correct = hits.cast(DType.INT32).reduceAll(Reduction.SUM);
        Value total = guesses.size(0).cast(DType.INT32);
        op.dropLod();
        op.result("accuracy", correct.cast(DType.FLOAT32).div(total.max(1).cast(DType.FLOAT32)));
        op.result("correct", correct);
        op.result("total", total);
    }

    /** The last column is the chance of a positive label. It is counted into buckets, within which samples tie. */
    private static void areaUnderCurve(OpContext op) {
        op.choice("curve", "ROC");
        if (op.integer("slide_steps", 0) != 0) {
            throw op.unsupported("over a sliding window of runs");
        }
        op.optionalInput("ins_tag_weight")
                .ifPresent(weight -> weight.flatten().at(0, 0).ne(0).require("a batch of weight 0 has no area"));
        Value chances = op.input("x").withRank(2).at(1, -1);
        Domain.FLOAT.check(chances.type(), "the operand");
        chances.ge(0).and(chances.le(1)).require("a prediction is not between 0 and 1");
        Value buckets = chances.mul(op.integer("num_thresholds", 4095)).cast(DType.INT64);
        Value labels = op.input("label").reshape(chances.shape());
        Value positives = tally(op, "stat_pos", buckets, labels.gt(0));
        Value negatives = tally(op, "stat_neg", buckets, labels.eq(0));
        Value outranked = ScanLowerings.cumsum(negatives, 0).sub(negatives.mul(0.5));
        Value pairs = positives.reduceAll(Reduction.SUM).mul(negatives.reduceAll(Reduction.SUM));
        op.result(
                "auc",
                positives
                        .mul(outranked)
                        .reduceAll(Reduction.SUM)
                        .div(pairs.max(1))
                        .scalar());
    }

    private static Value tally(OpContext op, String name, Value buckets, Value counted) {
        Value counts =
                Indices.scatter(op.input(name).flatten(), 0, buckets, counted.cast(DType.INT64), IndexOps.Combine.ADD);
        op.result(name + "_out", counts.reshape(op.input(name).shape()));
        return counts.cast(DType.FLOAT64);
    }
}
