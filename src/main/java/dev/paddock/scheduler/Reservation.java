package dev.paddock.scheduler;

import dev.paddock.tensor.Tensor;
import java.util.Map;

/**
 * One request's part of the {@link MemoryBudget}. Memory is reserved before it is allocated. Growing throws
 * {@code OVERLOADED} if others hold the memory, and {@code TOO_LARGE} if it could never fit. Any thread may use it, and
 * once it is closed nothing has an effect.
 */
public final class Reservation implements AutoCloseable {
    private final MemoryBudget budget;
    private long bytes;
    private boolean admitted;
    private boolean closed;

    Reservation(MemoryBudget budget) {
        this.budget = budget;
    }

    public synchronized void grow(long more) {
        if (more > 0 && !closed) {
            budget.take(bytes, more, admitted);
            bytes += more;
        }
    }

    /** Its work begins, so from now on it may use the room that is kept from new requests. */
    public synchronized void admit() {
        admitted = true;
    }

    /** Grows to {@code total}, unless it holds that much already. */
    public synchronized void ensure(long total) {
        grow(Math.max(total, 0) - bytes);
    }

    /** Counts memory that is in use already and bounded in another way, even past the budget. */
    public synchronized void force(long more) {
        if (!closed) {
            budget.adjust(more);
            bytes += more;
        }
    }

    public synchronized void shrink(long less) {
        force(-Math.min(Math.max(less, 0), bytes));
    }

    public synchronized long bytes() {
        return bytes;
    }

    /** The memory that the elements take, which for narrow types is more than on the wire. */
    public static long bytesOf(Tensor tensor) {
        Class<?> storage = tensor.dtype().storage();
        return (storage == byte.class ? 1L : storage == float.class || storage == int.class ? 4L : 8L) * tensor.size();
    }

    public static long bytesOf(Map<String, Tensor> tensors) {
        long total = 0;
        for (Tensor tensor : tensors.values()) {
            total += bytesOf(tensor);
        }
        return total;
    }

    @Override
    public synchronized void close() {
        shrink(bytes);
        closed = true;
    }
}
