package dev.paddock.device.cpu;

import dev.paddock.tensor.Tensor;
import java.util.EnumMap;
import java.util.Map;

/** The working buffers of a helper thread, or of a run on whichever thread it uses. They hold a tile or a few rows, never a whole tensor. */
final class Scratch {
    /** A buffer beyond this many floats is not kept for the next kernel. */
    private static final int LARGEST_KEPT = 1 << 22;

    private static final ThreadLocal<Scratch> OF_THREAD = ThreadLocal.withInitial(Scratch::new);

    /** What a buffer is for, so that kernels which call each other do not share one. */
    enum Use {
        INPUT,
        OUTPUT,
        STAGE,
        ROW,
        PARTIAL_SUMS,
        ZEROS
    }

    final Epilogue.Registers registers = new Epilogue.Registers();
    private final Map<Use, float[]> buffers = new EnumMap<>(Use.class);
    private int[] table = new int[64];

    static Scratch get() {
        return OF_THREAD.get();
    }

    /** Makes these the calling thread's buffers, until {@link #takeBack}. */
    void lend() {
        OF_THREAD.set(this);
    }

    static void takeBack() {
        OF_THREAD.remove();
    }

    long bytes() {
        long elements = table.length;
        for (float[] buffer : buffers.values()) {
            elements += buffer.length;
        }
        return elements * Float.BYTES;
    }

    /** At least {@code size} floats, and room for a vector past them. */
    float[] floats(Use use, long size) {
        float[] buffer = buffers.getOrDefault(use, Simd.NONE);
        if (buffer.length < size + 2L * Simd.LANES) {
            buffer = new float[Tensor.sizeOf((int) Math.min(size + size / 8 + 2L * Simd.LANES, Integer.MAX_VALUE))];
            buffers.put(use, size > LARGEST_KEPT ? Simd.NONE : buffer);
        }
        return buffer;
    }

    int[] table(int size) {
        if (table.length < size) {
            table = new int[size];
        }
        return table;
    }
}
