package dev.paddock.scheduler;

/** Told of every run, on the worker's thread. */
@FunctionalInterface
public interface RunListener {
    /** A run ended, with an answer or an error. */
    void ran(long queuedNanos, long computeNanos);
}
