package dev.paddock.inference;

import org.jspecify.annotations.Nullable;

/** How a shadow's answers have compared with the live ones in this server. */
public final class ShadowTally {
    private final long[] counts = new long[Result.values().length];
    private final Split split = new Split();
    private double maxAbsolute;
    private @Nullable String lastDifference;

    ShadowTally() {}

    public synchronized Report report() {
        long failed = counts[Result.FAILED.ordinal()];
        long differed = counts[Result.DIFFERENT.ordinal()] + failed;
        return new Report(
                counts[Result.SAME.ordinal()] + differed,
                differed,
                failed,
                counts[Result.DROPPED.ordinal()],
                maxAbsolute,
                lastDifference);
    }

    boolean picks(double share) {
        return split.picks(share);
    }

    synchronized void count(Result result, double largestGap, @Nullable String difference) {
        counts[result.ordinal()]++;
        maxAbsolute = Math.max(maxAbsolute, largestGap);
        lastDifference = difference == null ? lastDifference : difference;
    }

    /** What became of one copy. */
    public enum Result {
        SAME,
        DIFFERENT,
        /** The shadow refused, or failed on, a request that the live version answered. */
        FAILED,
        /** There was no room to run it, which says nothing of the shadow. */
        DROPPED
    }

    /** {@code differed} includes {@code failed}, and {@code compared} includes both. */
    public record Report(
            long compared,
            long differed,
            long failed,
            long dropped,
            double maxAbsolute,
            @Nullable String lastDifference) {}
}
