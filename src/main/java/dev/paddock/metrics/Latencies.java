package dev.paddock.metrics;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** A histogram of times with eight buckets to each doubling, so that a percentile is within 7%. It takes no lock. */
final class Latencies {
    /** Enough for an hour and more. */
    static final int BUCKETS = 248;

    private static final int FINE_BITS = 3;
    private static final int FINE = 1 << FINE_BITS;

    private final AtomicIntegerArray counts = new AtomicIntegerArray(BUCKETS);

    void record(long nanos) {
        counts.incrementAndGet(bucketOf(nanos / 1000));
    }

    /** The counts since the last call. */
    long[] drain() {
        long[] drained = new long[BUCKETS];
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            drained[bucket] = counts.get(bucket) == 0 ? 0 : counts.getAndSet(bucket, 0);
        }
        return drained;
    }

    static double middleMillis(int bucket) {
        return (lowestMicros(bucket) + lowestMicros(bucket + 1)) / 2000.0;
    }

    private static int bucketOf(long micros) {
        if (micros < FINE) {
            return (int) Math.max(micros, 0);
        }
        int shift = Long.SIZE - 1 - Long.numberOfLeadingZeros(micros) - FINE_BITS;
        return Math.min(shift * FINE + (int) (micros >> shift), BUCKETS - 1);
    }

    private static long lowestMicros(int bucket) {
        return bucket < FINE ? bucket : (long) (FINE + bucket % FINE) << (bucket / FINE - 1);
    }
}
