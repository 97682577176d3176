package dev.paddock.kernel;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.RandomOps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import org.hipparchus.random.RandomDataGenerator;

/** Kernels that draw at random. */
final class RandomKernels {
    /** Counts up to about this are drawn one event at a time. */
    private static final int FEW_EVENTS = 16;

    private static final int DRAWS_BETWEEN_CHECKS = 1 << 14;

    private RandomKernels() {}

    static void register(Kernels table) {
        table.add(RandomOps.Noise.class, RandomKernels::noise);
        table.add(RandomOps.Integers.class, RandomKernels::integers);
        table.add(RandomOps.Sample.class, RandomKernels::sample);
        table.add(RandomOps.Choose.class, RandomKernels::choose);
    }

    private static RandomGenerator generator(long seed) {
        return seed == 0 ? ThreadLocalRandom.current() : new Twister(seed);
    }

    private static void repeat(Call call, int count, IntConsumer draw) {
        for (int i = 0; i < count; i++) {
            if (i % DRAWS_BETWEEN_CHECKS == 0) {
                call.host().checkDeadline();
            }
            draw.accept(i);
        }
    }

    private static void noise(RandomOps.Noise op, Call call) {
        RandomGenerator random = generator(op.seed());
        Tensor out = call.blankOutput();
        if (!op.normal()) {
            double highest = op.dtype() == DType.FLOAT64 ? Math.nextDown(1.0) : Math.nextDown(1f);
            repeat(call, out.size(), i -> out.setDouble(i, Math.min(random.nextDouble(), highest)));
            return;
        }
        // Marsaglia's polar method, in the order of the C++ library that Paddle uses.
        repeat(call, (out.size() + 1) / 2, pair -> {
            double x;
            double y;
            double square;
            do {
                x = 2 * random.nextDouble() - 1;
                y = 2 * random.nextDouble() - 1;
                square = x * x + y * y;
            } while (square > 1 || square == 0);
            double stretch = Math.sqrt(-2 * Math.log(square) / square);
            out.setDouble(2 * pair, y * stretch);
            if (2 * pair + 1 < out.size()) {
                out.setDouble(2 * pair + 1, x * stretch);
            }
        });
    }

    private static void integers(RandomOps.Integers op, Call call) {
        RandomGenerator random = generator(op.seed());
        Tensor out = call.blankOutput();
        repeat(call, out.size(), i -> out.setLong(i, random.nextLong(op.low(), op.high())));
    }

    private static void sample(RandomOps.Sample op, Call call) {
        RandomDataGenerator random =
                new RandomDataGenerator(generator(op.seed()).nextLong());
        Tensor out = call.blankOutput();
        repeat(call, out.size(), i -> {
            double parameter = call.input(0).getDouble(i);
            if (!(parameter >= 0 && Double.isFinite(parameter))) {
                throw new OperandException("the distribution's parameter %s is negative or not finite", parameter);
            }
            out.setDouble(
                    i,
                    switch (op.law()) {
                        case GAMMA -> parameter == 0 ? 0 : random.nextGamma(parameter, 1);
                        case POISSON -> poisson(random, parameter);
                        case BINOMIAL ->
                            binomial(
                                    random, Math.floor(parameter), call.input(1).getDouble(i));
                    });
        });
    }

    /** Counts arrivals until the time is up, leaping over many at once: the time that k of them take is gamma. */
    private static double poisson(RandomDataGenerator random, double mean) {
        double count = 0;
        double left = mean;
        while (true) {
            double leap = left > FEW_EVENTS ? Math.floor(0.875 * left) : 1;
            double taken = leap > 1 ? random.nextGamma(leap, 1) : -Math.log1p(-random.nextDouble());
            if (taken >= left) {
                return count + binomial(random, leap - 1, left / taken);
            }
            count += leap;
            left -= taken;
        }
    }

    /** Counts uniform numbers below the chance, halving them at their median, which follows a beta distribution. */
    private static double binomial(RandomDataGenerator random, double trials, double chance) {
        double count = 0;
        double left = trials;
        double bound = chance;
        while (left > FEW_EVENTS) {
            double rank = Math.ceil(left / 2);
            double below = random.nextGamma(rank, 1);
            double median = below / (below + random.nextGamma(left + 1 - rank, 1));
            count += median < bound ? rank : 0;
            left = median < bound ? left - rank : rank - 1;
            bound = median < bound ? (bound - median) / (1 - median) : bound / median;
        }
        for (int i = 0; i < left; i++) {
            count += random.nextDouble() < bound ? 1 : 0;
        }
        return count;
    }

    private static void choose(RandomOps.Choose op, Call call) {
        Tensor weights = call.input(0);
        Tensor out = call.blankOutput();
        int classes = weights.dim(-1);
        int draws = out.dim(-1);
        int rows = out.size() / draws;
        boolean seededRows = call.inputs().size() > 2;
        require(!seededRows || call.input(2).size() == rows, "it needs a seed for each of %s rows", rows);
        require(classes > 0, "there is nothing to choose from");
        RandomGenerator shared = generator(op.seed());
        // A tree of sums with the weights as its leaves, so that drawing or removing one takes log n steps.
        double[] sums = (double[]) call.blank(DType.FLOAT64, 2, classes).array();
        for (int row = 0; row < rows; row++) {
            for (int node = 2 * classes - 1; node > 0; node--) {
                sums[node] = node >= classes
                        ? weights.getDouble(row * classes + node - classes)
                        : sums[2 * node] + sums[2 * node + 1];
                require(sums[node] >= 0 && Double.isFinite(sums[node]), "a weight is negative or not finite");
            }
            RandomGenerator random = seededRows ? new Twister(call.input(2).getLong(row)) : shared;
            int first = row * draws;
            repeat(
                    call,
                    draws,
                    i -> out.setLong(first + i, draw(sums, classes, random.nextDouble(), op.replacement())));
        }
    }

    private static int draw(double[] sums, int classes, double fraction, boolean replacement) {
        require(sums[1] > 0, "too few of the weights are above zero");
        double rest = fraction * sums[1];
        int node = 1;
        while (node < classes) {
            node *= 2;
            if (rest >= sums[node] && sums[node + 1] > 0) {
                rest -= sums[node++];
            }
        }
        if (!replacement) {
            sums[node] = 0;
            for (int above = node / 2; above > 0; above /= 2) {
                sums[above] = sums[2 * above] + sums[2 * above + 1];
            }
        }
        return node - classes;
    }
}
