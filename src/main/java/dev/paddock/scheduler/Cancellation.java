package dev.paddock.scheduler;

import java.util.ArrayList;
import java.util.List;

/** Says that answers are no longer wanted. What is queued is withdrawn, and what is running stops at its next operator. */
public final class Cancellation {
    private final List<Runnable> watchers = new ArrayList<>();
    private boolean cancelled;

    /** Any thread may call it, any number of times. */
    public void cancel() {
        List<Runnable> told;
        synchronized (this) {
            cancelled = true;
            told = List.copyOf(watchers);
            watchers.clear();
        }
        told.forEach(Runnable::run);
    }

    public synchronized boolean isCancelled() {
        return cancelled;
    }

    /** Runs {@code watcher} at once if it is already cancelled. */
    void watch(Runnable watcher) {
        synchronized (this) {
            if (!cancelled) {
                watchers.add(watcher);
                return;
            }
        }
        watcher.run();
    }

    synchronized void forget(Runnable watcher) {
        watchers.remove(watcher);
    }
}
