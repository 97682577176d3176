package dev.paddock.ops;

import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.RandomOps.Law;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Operators that draw at random. */
final class RandomLowerings {
    private static final String SHAPE = " shape=ShapeTensor|ShapeTensorList";

    private RandomLowerings() {}

    static void register(Lowerings table) {
        table.add("uniform shape min max", op -> uniform(op, op.vector("shape"), dtype(op)))
                .legacy("uniform_random" + SHAPE);
        table.add("uniform_inplace x", op -> uniform(op, x(op).shape(), x(op).dtype()))
                .legacy("uniform_random_inplace");
        table.add(
                        "uniform_random_batch_size_like input",
                        op -> uniform(op, CreationLowerings.batchShape(op), dtype(op)))
                .legacy();
        table.add("gaussian shape", op -> gaussian(op, op.vector("shape"), dtype(op)))
                .legacy("gaussian_random" + SHAPE);
        table.add("gaussian_inplace x", op -> gaussian(op, x(op).shape(), x(op).dtype()))
                .legacy();
        table.old("gaussian_batch_size_like input", op -> gaussian(op, CreationLowerings.batchShape(op), dtype(op)))
                .legacy("gaussian_random_batch_size_like");
        table.add("truncated_gaussian_random", RandomLowerings::truncatedGaussian)
                .legacy();
        table.add("exponential x", RandomLowerings::exponential).legacy("exponential lam=lambda");
        table.add(
                        "randint shape",
                        op -> integers(op, "low", "high", op.vector("shape")).cast(op.dtype("dtype", DType.INT64)))
                .legacy("randint" + SHAPE);
        table.add("random x", op -> integers(op, "from", "to", x(op).shape()).cast(x(op).dtype()));
        table.add(
                        "randperm",
                        op -> permutation(op.scalar("n", DType.INT64, 0), seed(op))
                                .cast(op.dtype("dtype", DType.INT64)))
                .legacy();
        table.add("seed", RandomLowerings::chosenSeed).legacy();
        table.addMany("shuffle_batch x seed -> out shuffle_idx seed_out", RandomLowerings::shuffleBatch)
                .legacy();

        table.add("bernoulli x", op -> unit(x(op).shape(), 0).lt(chances(x(op))).cast(x(op).dtype()))
                .legacy();
        table.add("poisson x", op -> sample(Law.POISSON, x(op)).cast(x(op).dtype()))
                .legacy();
        table.add("standard_gamma x", op -> sample(Law.GAMMA, x(op)).cast(x(op).dtype()))
                .legacy();
        table.add("binomial count prob", RandomLowerings::binomial).legacy();
        table.add("dirichlet alpha", RandomLowerings::dirichlet).legacy();
        table.add(
                        "multinomial x num_samples",
                        op -> choose(x(op), op.scalar("num_samples", DType.INT64, 1), op.flag("replacement", false), 0))
                .legacy();
        table.old(
                        "sampling_id x",
                        op -> choose(x(op), 1, true, seed(op)).flatten().cast(x(op).dtype()))
                .legacy();
        table.add("gumbel_softmax x", RandomLowerings::gumbelSoftmax).legacy();
        table.addMany(
                        "top_p_sampling x ps threshold topp_seed -> out ids topk_scores topk_ids",
                        RandomLowerings::nucleus)
                .legacy();

        table.complex("uniform", op -> complex(op, "shape", (shape, dtype) -> uniform(op, shape, dtype)));
        table.complex("gaussian", op -> complex(op, "shape", (shape, dtype) -> gaussian(op, shape, dtype)));
        table.complex("gaussian_inplace", op -> complex(op, "x", (shape, dtype) -> gaussian(op, shape, dtype)));
    }

    private static Value x(OpContext op) {
        return op.input("x");
    }

    private static DType dtype(OpContext op) {
        return CreationLowerings.elementType(op, DType.FLOAT32);
    }

    private static long seed(OpContext op) {
        return op.longValue("seed", 0);
    }

    /** Uniform in [0, 1), in float64. */
    static Value unit(Value shape, long seed) {
        return shape.apply(new RandomOps.Noise(false, DType.FLOAT64, seed));
    }

    private static Value noise(OpContext op, boolean normal, Value shape, DType dtype) {
        Domain.FLOAT.check(Type.of(dtype), "the result");
        return shape.apply(new RandomOps.Noise(normal, dtype == DType.FLOAT64 ? dtype : DType.FLOAT32, seed(op)));
    }

    private static Value uniform(OpContext op, Value shape, DType dtype) {
        Value fraction = noise(op, false, shape, dtype);
        Value min = op.scalar("min", fraction.dtype(), -1);
        Value drawn = fraction.mul(op.scalar("max", fraction.dtype(), 1).sub(min))
                .add(min)
                .cast(dtype);
        int fixed = op.integer("diag_num", 0);
        if (fixed <= 0) {
            return drawn;
        }
        Value places = op.builder().iota(fixed).mul(op.integer("diag_step", 0) + 1.0);
        return Indices.scatter(
                        drawn.flatten(),
                        0,
                        places,
                        op.scalar("diag_val", dtype, 1).broadcast(fixed),
                        IndexOps.Combine.REPLACE)
                .reshape(shape);
    }

    private static Value gaussian(OpContext op, Value shape, DType dtype) {
        return noise(op, true, shape, dtype)
                .mul(op.number("std", 1))
                .add(op.number("mean", 0))
                .cast(dtype);
    }

    /** Both parts are drawn as the real operator would draw them, in turn. */
    private static void complex(OpContext op, String source, BiFunction<Value, DType, Value> draw) {
        boolean like = source.equals("x");
        Value pairs = draw.apply(
                op.builder().vector(like ? x(op).shape() : op.vector(source), 2), like ? x(op).dtype() : dtype(op));
        new Planes(pairs.at(-1, 0), pairs.at(-1, 1)).setResult(op, "out", pairs.dtype());
    }

    /** Without bounds of its own, it stops at two standard deviations. */
    private static Value truncatedGaussian(OpContext op) {
        double mean = op.number("mean", 0);
        double deviation = op.number("std", 1);
        double low = op.number("a", mean - 2 * deviation);
        double high = op.number("b", mean + 2 * deviation);
        Value fraction = unit(op.vector("shape"), seed(op));
        double width = deviation * Math.sqrt(2);
        Value first = fraction.literal((low - mean) / width).map(UnaryFn.ERF);
        Value last = fraction.literal((high - mean) / width).map(UnaryFn.ERF);
        return fraction.mul(last.sub(first))
                .add(first)
                .map(UnaryFn.ERFINV)
                .mul(width)
                .add(mean)
                .max(low)
                .min(high)
                .cast(dtype(op));
    }

    /** Exponential with mean 1, in float64. */
    static Value waitingTimes(Value shape) {
        return unit(shape, 0).neg().map(UnaryFn.LOG1P).neg();
    }

    private static Value exponential(OpContext op) {
        double rate = op.number("lam", 1);
        OperandException.require(rate > 0, "the rate %s is not positive", rate);
        return waitingTimes(x(op).shape()).div(rate).cast(x(op).dtype());
    }

    private static Value integers(OpContext op, String low, String high, Value shape) {
        return shape.apply(new RandomOps.Integers(op.longValue(low, 0), op.longValue(high, 0), seed(op)));
    }

    private static Value chosenSeed(OpContext op) {
        Value one = op.builder().vector(1);
        return (seed(op) != 0
                        ? op.builder().vector(seed(op))
                        : one.apply(new RandomOps.Integers(1, Integer.MAX_VALUE, 0)))
                .cast(DType.INT32);
    }

    private static Value choose(Value weights, Object draws, boolean replacement, long seed) {
        return weights.cast(DType.FLOAT64)
                .apply(
                        new RandomOps.Choose(replacement, seed),
                        weights.builder().vector(draws));
    }

    private static Value permutation(Value count, long seed) {
        return choose(count.builder().scalar(DType.FLOAT64, 1).broadcast(count), count, false, seed);
    }

    private static void shuffleBatch(OpContext op) {
        Value rows = x(op).merge(0, x(op).rank() - 1);
        Value order = permutation(rows.size(0), 0);
        op.dropLod();
        op.result(
                "out",
                Indices.scatter(rows, 0, order, rows, IndexOps.Combine.REPLACE).reshape(x(op).shape()));
        op.result("shuffle_idx", order);
        op.result("seed_out", op.builder().vector(1).apply(new RandomOps.Integers(1, Integer.MAX_VALUE, 0)));
    }

    private static Value chances(Value x) {
        x.ge(0).and(x.le(1)).require("a probability is not between 0 and 1");
        return x.cast(DType.FLOAT64);
    }

    private static Value sample(Law law, Value parameter) {
        return parameter.cast(DType.FLOAT64).apply(new RandomOps.Sample(law, 0));
    }

    private static Value binomial(OpContext op) {
        Value chances = chances(op.input("prob")).broadcast(op.input("count").shape());
        return op.input("count")
                .cast(DType.FLOAT64)
                .broadcast(chances.shape())
                .apply(new RandomOps.Sample(Law.BINOMIAL, 0), chances)
                .cast(DType.INT64);
    }

    /** Normalised gamma draws, taken as logarithms because those of a small concentration underflow. */
    private static Value dirichlet(OpContext op) {
        Value alpha = op.input("alpha").cast(DType.FLOAT64);
        alpha.gt(0).require("a concentration is not positive");
        Value logarithms = sample(Law.GAMMA, alpha.add(1))
                .log()
                .sub(waitingTimes(alpha.shape()).div(alpha));
        return logarithms
                .apply(new ReduceOps.Softmax(alpha.axis(-1)))
                .cast(op.input("alpha").dtype());
    }

    private static Value gumbelSoftmax(OpContext op) {
        Value x = x(op).padRank(1);
        int axis = x.axis(op.integer("axis", -1));
        double temperature = op.number("temperature", 1);
        OperandException.require(temperature > 0, "the temperature %s is not positive", temperature);
        Value scores = x.cast(DType.FLOAT64)
                .sub(waitingTimes(x.shape()).max(Double.MIN_NORMAL).log())
                .div(temperature);
        Value result = op.flag("hard", false)
                ? scores.apply(new ReduceOps.ArgExtreme(axis, true))
                        .eq(op.builder().iota(x.size(axis)).alignAt(axis, x.rank()))
                : scores.apply(new ReduceOps.Softmax(axis));
        return result.cast(x.dtype()).reshape(x(op).shape());
    }

    /** Draws among the likeliest tokens whose probabilities add up to p. The likeliest of all is always among them. */
    private static void nucleus(OpContext op) {
        Value x = x(op).withRank(2);
        Value order = x.apply(new SortOps.TopK(1, true), op.builder().vector(x.size(1)));
        Value sorted = SortOps.take(x, 1, order);
        Value chances = sorted.cast(DType.FLOAT64);
        Value room = op.input("ps")
                .reshape(-1, 1)
                .cast(DType.FLOAT64)
                .sub(chances.apply(new ReduceOps.Scan(ReduceOps.Running.SUM, 1, true, false)));
        boolean whole =
                op.choice("mode", "truncated", "truncate", "non-truncated").equals("non-truncated");
        Value weights = whole
                ? room.gt(0).select(chances, chances.literal(0))
                : room.max(0).min(chances);
        if (op.has("threshold")) {
            weights = chances.lt(op.input("threshold").reshape(-1, 1).cast(DType.FLOAT64))
                    .select(weights.literal(0), weights);
        }
        weights = weights.max(
                op.builder().iota(x.size(1)).eq(0).cast(DType.FLOAT64).mul(Double.MIN_NORMAL));
        List<Value> inputs = new ArrayList<>(List.of(weights, op.builder().vector(1)));
        op.optionalInput("topp_seed").ifPresent(inputs::add);
        // Here -1 means no seed.
        Value place = op.builder().apply(new RandomOps.Choose(true, op.longValue("seed", -1) + 1), inputs);
        op.result("out", SortOps.take(sorted, 1, place));
        op.result("ids", SortOps.take(order, 1, place));
        op.result("topk_scores", sorted.slice(1, 0, op.integer("k", 0)));
        op.result("topk_ids", order.slice(1, 0, op.integer("k", 0)));
    }
}
