package dev.paddock.inference;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a shadow's answers have compared with the live ones in this server. */
public final class ShadowTally {
    private final Map<Result, Long> counts = new EnumMap<>(Result.class);
    private final Split split = new Split();
    private double maxAbsolute;
    private @Nullable String lastDifference;

    ShadowTally() {}

    public synchronized Report report() {
        long failed = counts.getOrDefault(Result.FAILED, 0L);
        long differed = counts.getOrDefault(Result.DIFFERENT, 0L) + failed;
        return new Report(
                counts.getOrDefault(Result.SAME, 0L) + differed,
                differed,
                failed,
                counts.getOrDefault(Result.DROPPED, 0L),
                maxAbsolute,
                lastDifference);
    }

    boolean picks(double share) {
        return split.picks(share);
    }

    synchronized void count(Result result, double largestGap, @Nullable String difference) {
        counts.merge(result, 1L, Long::sum);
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
