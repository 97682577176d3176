package dev.paddock.scheduler;

import dev.paddock.device.Heap;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/** The memory that requests may hold together, from the first byte of a body to the last of its reply. */
public final class MemoryBudget {
    private final LongSupplier capacity;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(LongSupplier capacity) {
        this.capacity = capacity;
    }

    /** It shrinks as models are loaded. */
    public static MemoryBudget ofHeap() {
        return new MemoryBudget(Heap::roomForRequests);
    }

    /** An empty reservation. */
    public Reservation reserve() {
        return new Reservation(this);
    }

    public long capacity() {
        return capacity.getAsLong();
    }

    public long used() {
        return used.get();
    }

    /** Takes {@code more} for a request that already holds {@code held}. */
    void take(long held, long more, boolean admitted) {
        long limit = capacity();
        if (more > limit - held) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The request needs more than the %s MiB of memory that requests may use.".formatted(limit >> 20),
                    "Send less at a time, unload other models, or give Paddock more memory.");
        }
        LongPredicate fits = now -> now + more <= limit - (admitted ? 0 : roomToFinish(held + more, now - held, limit));
        if (!fits.test(used.getAndUpdate(now -> fits.test(now) ? now + more : now))) {
            throw new PaddockException(
                    ErrorCode.OVERLOADED,
                    "Other requests hold the memory that this one needs.",
                    "Try again shortly, or send fewer requests at once.");
        }
    }

    /**
     * If new requests could fill the budget, those before them would be computed and then refused their outputs. A large
     * request is not shut out by small ones, nor a small one by a large.
     */
    private static long roomToFinish(long own, long heldByOthers, long limit) {
        return Math.min(Math.min(16 * own, heldByOthers), limit / 4);
    }

    void adjust(long change) {
        used.addAndGet(change);
    }
}
