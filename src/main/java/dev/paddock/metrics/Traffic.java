package dev.paddock.metrics;

import java.util.Arrays;
import java.util.Collection;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** The requests of some versions over some time. Immutable. Unlike percentiles, two of these can be added. */
public final class Traffic {
    static final Traffic NONE = new Traffic(new long[Figure.values().length], new long[Latencies.BUCKETS]);

    private static final int COUNT_BITS = 48;
    private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;

    private final long[] figures;

    /** Only the buckets that hold something, in order: the bucket's number above its count. */
    private final long[] latencies;

    Traffic(long[] figures, long[] buckets) {
        this.figures = figures;
        this.latencies = IntStream.range(0, buckets.length)
                .filter(bucket -> buckets[bucket] > 0)
                .mapToLong(bucket -> ((long) bucket << COUNT_BITS) | buckets[bucket])
                .toArray();
    }

    static Traffic sum(Collection<Traffic> parts) {
        long[] figures = new long[NONE.figures.length];
        long[] buckets = new long[Latencies.BUCKETS];
        for (Traffic part : parts) {
            Arrays.setAll(figures, i -> figures[i] + part.figures[i]);
            for (long entry : part.latencies) {
                buckets[(int) (entry >> COUNT_BITS)] += entry & COUNT_MASK;
            }
        }
        return new Traffic(figures, buckets);
    }

    public long requests() {
        return Arrays.stream(Outcome.values()).mapToLong(this::requests).sum();
    }

    public long requests(Outcome outcome) {
        return get(Figure.of(outcome));
    }

    /** The time within which this share of the successful requests was answered. */
    public OptionalDouble percentileMillis(double share) {
        long total = Arrays.stream(latencies).map(entry -> entry & COUNT_MASK).sum();
        long seen = 0;
        for (long entry : latencies) {
            seen += entry & COUNT_MASK;
            if ((double) seen >= share * (double) total) {
                return OptionalDouble.of(Latencies.middleMillis((int) (entry >> COUNT_BITS)));
            }
        }
        return OptionalDouble.empty();
    }

    public OptionalDouble meanQueueMillis() {
        return ratio(Figure.QUEUE_NANOS, Figure.RAN, 1e-6);
    }

    public OptionalDouble meanComputeMillis() {
        return ratio(Figure.COMPUTE_NANOS, Figure.RAN, 1e-6);
    }

    public OptionalDouble meanBatchSize() {
        return ratio(Figure.RAN, Figure.BATCHES, 1);
    }

    private long get(Figure figure) {
        return figures[figure.slot()];
    }

    private OptionalDouble ratio(Figure sum, Figure count, double unit) {
        return get(count) == 0 || get(Figure.RAN) == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(unit * (double) get(sum) / (double) get(count));
    }

    /** What is counted. */
    enum Figure {
        SUCCESSES,
        REFUSALS,
        OVERLOADS,
        TIMEOUTS,
        ERRORS,
        SUCCESS_NANOS,
        /** Requests that reached a worker. */
        RAN,
        QUEUE_NANOS,
        /** For each request, that of its whole batch. */
        COMPUTE_NANOS,
        BATCHES,
        ROWS,
        BUSY_NANOS;

        static Figure of(Outcome outcome) {
            return switch (outcome) {
                case SUCCESS -> SUCCESSES;
                case REFUSED -> REFUSALS;
                case OVERLOADED -> OVERLOADS;
                case TIMEOUT -> TIMEOUTS;
                case ERROR -> ERRORS;
            };
        }

        @SuppressWarnings("EnumOrdinal") // A place in an array that is never stored.
        int slot() {
            return ordinal();
        }
    }
}
