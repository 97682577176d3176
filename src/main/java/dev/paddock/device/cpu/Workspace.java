package dev.paddock.device.cpu;

import dev.paddock.device.Deadline;
import dev.paddock.kernel.Host;
import dev.paddock.tensor.Tensor;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one run at a time. An array is counted by the values that hold it, and is reused as soon as none does, so
 * a repeated shape allocates nothing and a new one needs no plan.
 */
final class Workspace implements Host {
    /** Smaller arrays are cheaper to allocate than to track. */
    private static final int SMALLEST_TRACKED = 48;
    /** An array is let go once it is unused for this many runs, and for this long: models take turns, as those of OCR do. */
    private static final int RUNS_KEPT = 16;

    private static final long NANOS_KEPT = TimeUnit.SECONDS.toNanos(10);

    private static final class Buffer {
        final Object array;
        final int capacity;
        final long bytes;
        int holders;
        boolean free;
        long lastRun;
        long lastRunBegan;

        Buffer(Object array, int capacity, long bytes) {
            this.array = array;
            this.capacity = capacity;
            this.bytes = bytes;
        }
    }

    private final Workspaces owner;
    private final Team team;
    private final IdentityHashMap<Object, Buffer> buffers = new IdentityHashMap<>();
    /** The most recently used comes last. */
    private final List<Buffer> free = new ArrayList<>();
    /** Buffers without a holder, which the current step may still be using. */
    private final List<Buffer> loose = new ArrayList<>();

    private final List<TensorArray> looseArrays = new ArrayList<>();

    private Deadline deadline = Deadline.NONE;
    private long run;
    private long began;
    private long bufferBytes;
    private long keptBytes;
    private long usedBytes;

    Workspace(Workspaces owner, Team team) {
        this.owner = owner;
        this.team = team;
    }

    void begin(Deadline limit) {
        deadline = limit;
        run++;
        usedBytes = 0;
        began = System.nanoTime();
    }

    /** Takes every buffer back, whether or not the run came to its end. */
    void end() {
        sweep();
        if (free.size() < buffers.size()) {
            free.clear();
            free.addAll(buffers.values());
            for (Buffer buffer : free) {
                buffer.holders = 0;
                buffer.free = true;
            }
        }
        drop(buffer -> isStale(run - buffer.lastRun, began - buffer.lastRunBegan));
        owner.refund(keptBytes);
        keptBytes = 0;
    }

    static boolean isStale(long runsUnused, long nanosUnused) {
        return runsUnused >= RUNS_KEPT && nanosUnused >= NANOS_KEPT;
    }

    void dropFree() {
        drop(buffer -> true);
    }

    private void drop(Predicate<Buffer> unwanted) {
        for (int i = free.size() - 1; i >= 0; i--) {
            if (unwanted.test(free.get(i))) {
                Buffer buffer = free.remove(i);
                buffers.remove(buffer.array);
                bufferBytes -= buffer.bytes;
                owner.refund(buffer.bytes);
            }
        }
    }

    @Override
    public int threads() {
        return team.threads;
    }

    /** The arrays that the latest run has used. */
    long usedBytes() {
        return usedBytes;
    }

    long heldBytes() {
        return bufferBytes + keptBytes;
    }

    @Override
    public Object take(Class<?> storage, int size) {
        if (size < SMALLEST_TRACKED) {
            return Array.newInstance(storage, size);
        }
        Buffer buffer = reuse(storage, size);
        if (buffer == null) {
            // A little room lets a slightly larger shape use the same buffer.
            int capacity = (int) Math.min(Tensor.MAX_SIZE, (long) size + Math.min(size / 8, 1 << 20));
            long bytes = (long) capacity * bytesOf(storage);
            owner.charge(this, bytes);
            try {
                buffer = new Buffer(Array.newInstance(storage, capacity), capacity, bytes);
            } catch (OutOfMemoryError full) {
                owner.refund(bytes);
                throw full;
            }
            bufferBytes += bytes;
            buffers.put(buffer.array, buffer);
        }
        buffer.free = false;
        usedBytes += buffer.lastRun == run ? 0 : buffer.bytes;
        buffer.lastRun = run;
        buffer.lastRunBegan = began;
        loose.add(buffer);
        return buffer.array;
    }

    /** The most recently used buffer that fits, as it is the likeliest to be in the cache. */
    private @Nullable Buffer reuse(Class<?> storage, int size) {
        for (int i = free.size() - 1; i >= 0; i--) {
            Buffer buffer = free.get(i);
            if (buffer.capacity >= size
                    && buffer.capacity / 8 <= size
                    && buffer.array.getClass().getComponentType() == storage) {
                return free.remove(i);
            }
        }
        return null;
    }

    private static int bytesOf(Class<?> storage) {
        return storage == byte.class ? 1 : storage == float.class || storage == int.class ? 4 : 8;
    }

    private @Nullable Buffer bufferOf(Object value) {
        return value instanceof Tensor tensor && Array.getLength(tensor.array()) >= SMALLEST_TRACKED
                ? buffers.get(tensor.array())
                : null;
    }

    /** Whether the value lies in memory that will be handed out again. */
    boolean reuses(Object value) {
        return bufferOf(value) != null;
    }

    /** Counts one more holder of a value, and returns it. */
    <T> T retain(T value) {
        Buffer buffer = bufferOf(value);
        if (buffer != null) {
            buffer.holders++;
        } else if (value instanceof TensorArray array) {
            array.holders++;
        }
        return value;
    }

    /** The value stays readable until the next {@link #sweep}. */
    void release(Object value) {
        Buffer buffer = bufferOf(value);
        if (buffer != null && --buffer.holders == 0) {
            loose.add(buffer);
        } else if (value instanceof TensorArray array && --array.holders == 0) {
            looseArrays.add(array);
        }
    }

    /** Frees the buffers that nothing holds. */
    void sweep() {
        for (int i = 0; i < loose.size(); i++) {
            Buffer buffer = loose.get(i);
            if (buffer.holders == 0 && !buffer.free) {
                buffer.free = true;
                free.add(buffer);
            }
        }
        loose.clear();
        while (!looseArrays.isEmpty()) {
            TensorArray array = looseArrays.remove(looseArrays.size() - 1);
            if (array.holders == 0) {
                array.clear();
            }
        }
    }

    /** The tensor in memory that is never reused, and is charged until it is forgotten or the run ends. */
    Tensor keep(Tensor tensor) {
        owner.charge(this, keptBytes(tensor));
        keptBytes += keptBytes(tensor);
        return bufferOf(tensor) != null ? tensor.copy() : tensor;
    }

    void forget(Tensor kept) {
        owner.refund(keptBytes(kept));
        keptBytes -= keptBytes(kept);
    }

    private static long keptBytes(Tensor tensor) {
        return 128 + (long) tensor.size() * bytesOf(tensor.dtype().storage());
    }

    @Override
    public boolean mayOverwrite(Tensor input) {
        Buffer buffer = bufferOf(input);
        return buffer != null && buffer.holders == 0;
    }

    @Override
    public void parallel(int count, long itemCost, Range body) {
        team.run(count, itemCost, body, deadline);
    }

    @Override
    public void checkDeadline() {
        deadline.check();
    }
}
