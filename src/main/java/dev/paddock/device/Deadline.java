package dev.paddock.device;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** When a run must stop, and who else has a say between its steps. */
public final class Deadline {
    private static final Duration CENTURY = Duration.ofDays(36_500);
    private static final long NEVER = CENTURY.toNanos();
    public static final Deadline NONE = after(CENTURY);

    private final long start;
    private final long nanos;
    private final @Nullable Runnable checkpoint;
    private final Thread owner = Thread.currentThread();

    private Deadline(long start, long nanos, @Nullable Runnable checkpoint) {
        this.start = start;
        this.nanos = nanos;
        this.checkpoint = checkpoint;
    }

    public static Deadline after(Duration limit) {
        long nanos = limit.isNegative() ? 0 : (limit.compareTo(CENTURY) > 0 ? CENTURY : limit).toNanos();
        return new Deadline(System.nanoTime(), nanos, null);
    }

    /** The same deadline, whose checks on this thread also run {@code action}. */
    public Deadline withCheckpoint(Runnable action) {
        return new Deadline(start, nanos, action);
    }

    /** On the thread that began the run this may wait, while another run has its turn. */
    @SuppressWarnings("ReferenceEquality")
    public void check() {
        if (checkpoint != null && Thread.currentThread() == owner) {
            checkpoint.run();
        }
        if (nanos != NEVER && System.nanoTime() - start > nanos) {
            throw new PaddockException(
                    ErrorCode.DEADLINE_EXCEEDED,
                    "The run did not end within its deadline of " + nanos / 1_000_000 + " ms.",
                    "Allow more time or send smaller inputs, and check that the model's loops end for them.");
        }
    }
}
