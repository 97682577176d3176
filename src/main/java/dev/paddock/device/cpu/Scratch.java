package dev.paddock.device.cpu;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** The working buffers of a helper thread, or of a run on whichever thread it uses. They hold a tile or a few rows, never a whole tensor. */
@SuppressWarnings("EnumOrdinal") // Buffers are looked up for every row.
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
        ZEROS,
        TILE_ROW,
        LINE
    }

    final Epilogue.Registers registers = new Epilogue.Registers();
    private final float[][] buffers = new float[Use.values().length][0];
    private int[] table = new int[0];
    private Scratch[] inner = {};
    /** The {@link Lines} whose rows these buffers hold from one call to the next, or 0. */
    private long owner;
    /** Which rows are in the {@link Use#LINE} buffer. */
    int firstLine;

    int lineCount;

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
        for (float[] buffer : buffers) {
            elements += buffer.length;
        }
        long bytes = elements * Float.BYTES;
        for (Scratch next : inner) {
            bytes += next.bytes();
        }
        return bytes;
    }

    /** The buffers of one of the images that this one's user reads. If another image had them last, their table is all -1. */
    Scratch inner(int branch, long lines) {
        while (inner.length <= branch) {
            inner = Arrays.copyOf(inner, inner.length + 1);
            inner[inner.length - 1] = new Scratch();
        }
        Scratch next = inner[branch];
        if (next.owner != lines) {
            next.owner = lines;
            next.lineCount = 0;
            Arrays.fill(next.table, -1);
        }
        return next;
    }

    /** Buffers that hold rows must last from call to call, so their user says when the largest may go. */
    void dropLarge() {
        if (bytes() > (long) Float.BYTES * LARGEST_KEPT) {
            Arrays.fill(buffers, Simd.NONE);
            inner = new Scratch[0];
            owner = 0;
        }
    }

    /** At least {@code size} floats, and room for a vector past them. */
    float[] floats(Use use, long size) {
        float[] buffer = buffers[use.ordinal()];
        if (buffer.length < size + 2L * Simd.LANES) {
            buffer = new float[Tensor.sizeOf((int) Math.min(size + size / 8 + 2L * Simd.LANES, Integer.MAX_VALUE))];
            buffers[use.ordinal()] = size > LARGEST_KEPT && owner == 0 ? Simd.NONE : buffer;
        }
        return buffer;
    }

    int[] table(int size) {
        if (table.length < size) {
            table = new int[size];
            Arrays.fill(table, -1);
        }
        return table;
    }
}
