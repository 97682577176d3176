package dev.paddock.scheduler;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.math.BigDecimal;
import java.time.Duration;

/** The moment after which an answer is no longer wanted. */
public final class Deadline {
    public static final Deadline NEVER = after(Duration.ofDays(36_500));

    private final long start = System.nanoTime();
    private final long allowedNanos;

    private Deadline(Duration allowed) {
        this.allowedNanos = allowed.toNanos();
    }

    public static Deadline after(Duration allowed) {
        return new Deadline(allowed);
    }

    /** Zero or less once it has passed. */
    long remainingNanos() {
        return allowedNanos - (System.nanoTime() - start);
    }

    public void check() {
        if (remainingNanos() <= 0) {
            throw exceeded();
        }
    }

    PaddockException exceeded() {
        String seconds =
                BigDecimal.valueOf(allowedNanos, 9).stripTrailingZeros().toPlainString();
        return new PaddockException(
                ErrorCode.DEADLINE_EXCEEDED,
                "The request passed its deadline of %s s.".formatted(seconds),
                "Send smaller inputs, or allow more time with the request's 'timeout' and paddock.limits.timeout.");
    }
}
