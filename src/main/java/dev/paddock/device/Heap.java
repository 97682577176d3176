package dev.paddock.device;

import java.util.concurrent.atomic.AtomicLong;

/** Divides what the loaded weights leave of the heap between runs and requests. Like the heap, it is one to a process. */
public final class Heap {
    private static final long SIZE = Runtime.getRuntime().maxMemory();
    /** For the server's own objects. */
    private static final long SET_ASIDE = Math.min(64 << 20, SIZE / 4);

    private static final AtomicLong WEIGHTS = new AtomicLong();
    private static final AtomicLong SCRATCH = new AtomicLong();

    private Heap() {}

    public static void addWeights(long change) {
        WEIGHTS.addAndGet(change);
    }

    public static void addScratch(long change) {
        SCRATCH.addAndGet(change);
    }

    public static long weightBytes() {
        return WEIGHTS.get();
    }

    /** What runs hold now, with what is kept for the next ones. */
    public static long scratchBytes() {
        return SCRATCH.get();
    }

    /** For intermediate tensors. */
    public static long roomForRuns() {
        return room() / 100 * 55;
    }

    /** For inputs and outputs. The rest lets the collector work. */
    public static long roomForRequests() {
        return room() / 100 * 30;
    }

    /** Weights are counted as stored, and folding may have dropped some, so there is always a little. */
    private static long room() {
        return Math.max(SIZE - SET_ASIDE - WEIGHTS.get(), SIZE / 16);
    }
}
