package dev.paddock.device.cuda;

import dev.paddock.tensor.Tensor;
import java.nio.ByteBuffer;
import jcuda.Pointer;

/** Pinned host memory. Every copy goes through it, so that it can overlap the other streams' kernels. */
final class Staging {
    private static final int SMALLEST = 1 << 20;
    private static final int LARGEST = 1 << 28;

    private final Driver driver;
    private Pointer pinned;
    private int capacity = SMALLEST;
    private int wanted = SMALLEST;

    Staging(Driver driver) {
        this.driver = driver;
        this.pinned = driver.allocatePinned(capacity);
    }

    int capacity() {
        return capacity;
    }

    Pointer at(int offset) {
        return pinned.withByteOffset(offset);
    }

    /** Notes how much a run copied. */
    void want(long bytes) {
        wanted = Math.max(wanted, (int) Math.min(LARGEST, 2 * Long.highestOneBit(bytes - 1)));
    }

    /** Grows to what runs have wanted, and returns whether the memory moved. The stream must be idle. */
    boolean grow() {
        if (wanted == capacity) {
            return false;
        }
        try {
            Pointer larger = driver.allocatePinned(wanted);
            driver.freePinned(pinned);
            pinned = larger;
            capacity = wanted;
            return true;
        } catch (CudaException failure) {
            if (!failure.isOutOfMemory()) {
                throw failure;
            }
            wanted = capacity; // Copies then go in pieces.
            return false;
        }
    }

    /** Writes {@code count} elements of a tensor, from element {@code from} on, at a byte offset. */
    void write(int offset, Tensor tensor, int from, int count) {
        ByteBuffer bytes = bytes(offset);
        switch (tensor.dtype()) {
            case FLOAT32 -> bytes.asFloatBuffer().put(tensor.floats(), from, count);
            case INT64 -> bytes.asLongBuffer().put(tensor.longs(), from, count);
            case INT32 -> bytes.asIntBuffer().put((int[]) tensor.array(), from, count);
            default -> bytes.put((byte[]) tensor.array(), from, count);
        }
    }

    void read(int offset, Tensor tensor, int from, int count) {
        ByteBuffer bytes = bytes(offset);
        switch (tensor.dtype()) {
            case FLOAT32 -> bytes.asFloatBuffer().get(tensor.floats(), from, count);
            case INT64 -> bytes.asLongBuffer().get(tensor.longs(), from, count);
            case INT32 -> bytes.asIntBuffer().get((int[]) tensor.array(), from, count);
            default -> bytes.get((byte[]) tensor.array(), from, count);
        }
    }

    private ByteBuffer bytes(int offset) {
        return pinned.getByteBuffer().position(offset);
    }

    void close() {
        driver.freePinned(pinned);
    }
}
