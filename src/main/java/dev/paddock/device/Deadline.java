package dev.paddock.device;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;

/** When a run must stop. */
public final class Deadline {
    private static final Duration CENTURY = Duration.ofDays(36_500);
    public static final Deadline NONE = after(CENTURY);

    private final long start = System.nanoTime();
    private final long nanos;

    private Deadline(long nanos) {
        this.nanos = nanos;
    }

    public static Deadline after(Duration limit) {
        return new Deadline(limit.isNegative() ? 0 : (limit.compareTo(CENTURY) > 0 ? CENTURY : limit).toNanos());
    }

    public void check() {
        if (System.nanoTime() - start > nanos) {
            throw new PaddockException(
                    ErrorCode.DEADLINE_EXCEEDED,
                    "The run did not end within its deadline of " + nanos / 1_000_000 + " ms.",
                    "Allow more time or send smaller inputs, and check that the model's loops end for them.");
        }
    }
}
