package dev.paddock.scheduler;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Why a job got no answer. */
public final class Refusals {
    private Refusals() {}

    public static PaddockException full(int requests) {
        return new PaddockException(
                ErrorCode.OVERLOADED,
                "The queue is full, with " + requests + " requests waiting.",
                "Try again shortly, or send fewer requests at once.");
    }

    static PaddockException late(long expectedNanos) {
        return new PaddockException(
                ErrorCode.OVERLOADED,
                "An answer would take about " + expectedNanos / 1_000_000
                        + " ms in this queue, too long for its deadline.",
                "Try again shortly, send fewer requests at once, or allow more time.");
    }

    public static PaddockException shed() {
        return new PaddockException(
                ErrorCode.OVERLOADED, "The shadow request gave way to live ones.", "Compare under a lighter load.");
    }

    static PaddockException cancelled() {
        return new PaddockException(
                ErrorCode.DEADLINE_EXCEEDED, "The request was cancelled.", "Send it again if its answer is wanted.");
    }

    static PaddockException hungUp() {
        return new PaddockException(
                ErrorCode.DEADLINE_EXCEEDED,
                "The request was cancelled, as its client had closed the connection.",
                "Keep both directions of the connection open until the answer comes.");
    }

    public static PaddockException stopping() {
        return new PaddockException(ErrorCode.UNAVAILABLE, "The server is stopping.", "Try again shortly.");
    }

    /** A request that failed beside others may fit later; one that failed alone never will. */
    public static PaddockException outOfMemory(boolean hadCompany, OutOfMemoryError cause) {
        return hadCompany
                ? new PaddockException(
                        ErrorCode.OVERLOADED,
                        "Memory ran out while this request ran beside others.",
                        "Try again shortly, or send smaller inputs.",
                        cause)
                : new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "The request needs more memory than the server has free.",
                        "Send smaller inputs, or give the server more memory.",
                        cause);
    }

    /** What a future failed with, to be thrown on the thread that waited for it. */
    public static RuntimeException unwrap(Throwable failure) {
        boolean wrapped = failure instanceof CompletionException || failure instanceof ExecutionException;
        Throwable cause = wrapped && failure.getCause() != null ? failure.getCause() : failure;
        return cause instanceof RuntimeException thrown ? thrown : new IllegalStateException("A run failed.", cause);
    }
}
