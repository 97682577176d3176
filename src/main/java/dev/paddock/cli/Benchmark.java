package dev.paddock.cli;

import dev.paddock.engine.Model;
import dev.paddock.engine.Profile;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.SavedOperator;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The times of many runs of one model on the same inputs.
 *
 * @param nanos each run's time, shortest first
 * @param operators dearest first
 */
record Benchmark(String device, int threads, Map<String, Tensor> inputs, List<Long> nanos, List<Cost> operators) {
    private static final int FEWEST_RUNS = 5;
    private static final int MOST_RUNS = 1_000_000;

    /** The mean time of one operator in a run. */
    record Cost(SavedOperator operator, List<SavedOperator> fusedWith, double nanos) {}

    /** The profile has runs of its own, since reading the clock at every step slows a small model. */
    static Benchmark measure(Model model, int threads, Feeds.Call call, double warmUpSeconds, double seconds) {
        Runnable run = () -> model.run(call.inputs(), call.options());
        repeat(run, warmUpSeconds, 0);
        List<Long> nanos = repeat(run, seconds, FEWEST_RUNS);

        Map<SavedOperator, Cost> sums = new LinkedHashMap<>();
        RunOptions profiled =
                call.options().withProfile(profile -> profile.entries().forEach(entry -> add(entry, sums)));
        Runnable profile = () -> model.run(call.inputs(), profiled);
        repeat(profile, warmUpSeconds / 10, 1);
        sums.clear();
        int runs = repeat(profile, seconds / 4, FEWEST_RUNS).size();
        List<Cost> operators = sums.values().stream()
                .map(sum -> new Cost(sum.operator(), sum.fusedWith(), sum.nanos() / runs))
                .sorted(Comparator.comparingDouble(Cost::nanos).reversed())
                .toList();
        return new Benchmark(
                model.device(), threads, call.inputs(), nanos.stream().sorted().toList(), operators);
    }

    /** Interpolates between the two nearest runs, as NumPy does. */
    double percentileMillis(double percent) {
        double rank = percent / 100 * (nanos.size() - 1);
        double below = nanos.get((int) Math.floor(rank)).doubleValue();
        double above = nanos.get((int) Math.ceil(rank)).doubleValue();
        return (below + (above - below) * (rank - Math.floor(rank))) / 1e6;
    }

    private static void add(Profile.Entry entry, Map<SavedOperator, Cost> sums) {
        Cost before = sums.get(entry.operator());
        double nanos = (double) entry.time().toNanos() + (before == null ? 0 : before.nanos());
        sums.put(entry.operator(), new Cost(entry.operator(), entry.fusedWith(), nanos));
    }

    private static List<Long> repeat(Runnable run, double seconds, int fewest) {
        List<Long> nanos = new ArrayList<>();
        long first = System.nanoTime();
        while (nanos.size() < fewest
                || ((double) (System.nanoTime() - first) < seconds * 1e9 && nanos.size() < MOST_RUNS)) {
            long start = System.nanoTime();
            run.run();
            nanos.add(System.nanoTime() - start);
        }
        return nanos;
    }
}
