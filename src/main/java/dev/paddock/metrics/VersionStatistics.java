package dev.paddock.metrics;

import java.util.SortedMap;

/**
 * A version's totals since this server first knew of it.
 *
 * @param lastInferenceMillis since 1970, or 0 if it has had no request
 * @param runs batches, however many requests each held
 * @param fail its time is not measured, and is 0
 * @param byBatchRows the runs of each number of rows, for the first 64 numbers that occur
 */
public record VersionStatistics(
        long lastInferenceMillis,
        long rows,
        long runs,
        Timing success,
        Timing fail,
        Timing queue,
        Timing compute,
        SortedMap<Integer, Timing> byBatchRows) {
    /** How often something happened, and how long it took in all. */
    public record Timing(long count, long nanos) {
        Timing plus(Timing other) {
            return new Timing(count + other.count, nanos + other.nanos);
        }
    }
}
