package dev.paddock.scheduler;

import java.util.concurrent.TimeUnit;

/** Bounds the runs that one admitted request has under way, and charges their inputs to it. */
public final class RunWindow {
    private static final int MOST_RUNS = 64;
    private static final long MOST_BYTES = 64 << 20;

    private final Reservation memory;
    private final MemoryBudget budget;
    private int runs;
    private long bytes;

    public RunWindow(Reservation memory, MemoryBudget budget) {
        this.memory = memory;
        this.budget = budget;
    }

    /** Waits for room. An empty window takes a run of any size, so a request always gets on; it narrows to that. */
    public synchronized void enter(long size, Deadline deadline) {
        while (runs > 0
                && (runs >= MOST_RUNS || bytes + size > MOST_BYTES || budget.used() + size > budget.capacity())) {
            deadline.check();
            Caller.check();
            try {
                TimeUnit.NANOSECONDS.timedWait(this, Math.min(Caller.LOOK_NANOS, deadline.remainingNanos()));
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw Refusals.stopping();
            }
        }
        runs++;
        bytes += size;
        memory.admit();
        memory.force(size);
    }

    public synchronized void leave(long size) {
        runs--;
        bytes -= size;
        memory.shrink(size);
        notifyAll();
    }
}
