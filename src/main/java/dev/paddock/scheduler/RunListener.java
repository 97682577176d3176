package dev.paddock.scheduler;

/** Told of one version's runs. Its methods must be quick, and must not throw. */
@FunctionalInterface
public interface RunListener {
    /**
     * A request's run ended, with an answer or an error.
     *
     * @param queuedNanos includes the time for which the run gave way to others
     * @param computeNanos that of its whole batch
     */
    void ran(long queuedNanos, long computeNanos);

    /** A batch ended. A request that ran alone is a batch of one. */
    default void batchRan(int requests, long rows, long computeNanos) {}

    /** A request joined the queue (1) or left it (-1). The queue is locked meanwhile. */
    default void queueChanged(int change) {}

    /** The listener for one device of a version that is on several. */
    default RunListener on(String device) {
        return this;
    }
}
