package dev.paddock.scheduler;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The client that a thread works for, where the transport does not announce its leaving and only that thread may ask.
 * Whatever waits for runs asks now and then.
 */
public final class Caller implements AutoCloseable {
    /** A request that is answered sooner never pays for the question. */
    static final long LOOK_NANOS = 100_000_000;

    private static final ThreadLocal<@Nullable Caller> CURRENT = new ThreadLocal<>();

    private final BooleanSupplier hasLeft;
    private long lookedAt = System.nanoTime();
    private boolean left;

    private Caller(BooleanSupplier hasLeft) {
        this.hasLeft = hasLeft;
    }

    /** This thread works for that client until the result is closed. */
    public static Caller attend(BooleanSupplier hasLeft) {
        Caller caller = new Caller(hasLeft);
        CURRENT.set(caller);
        return caller;
    }

    /** Throws if this thread's client is known to have left. */
    public static void check() {
        Caller caller = CURRENT.get();
        if (caller != null && caller.look()) {
            throw Refusals.hungUp();
        }
    }

    /** Waits for an answer, and throws what it failed with, or that the deadline has passed or the client has left. */
    public static <T> T await(CompletableFuture<T> answer, Deadline deadline) {
        while (true) {
            try {
                return answer.get(Math.min(LOOK_NANOS, deadline.remainingNanos()), TimeUnit.NANOSECONDS);
            } catch (TimeoutException notYet) {
                deadline.check();
                check();
            } catch (ExecutionException failed) {
                throw Refusals.unwrap(failed);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw Refusals.stopping();
            }
        }
    }

    private boolean look() {
        long now = System.nanoTime();
        if (!left && now - lookedAt >= LOOK_NANOS) {
            lookedAt = now;
            left = hasLeft.getAsBoolean();
        }
        return left;
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }
}
