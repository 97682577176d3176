package dev.paddock.device.cpu;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gathers a plan's packed weights into a few large arrays, so that their vectors start on cache lines. A 512-bit load that
 * does not takes two lines, which slows a matrix product by up to a seventh.
 *
 * <p>Java cannot ask for alignment. But G1 starts an array of over half a region at a region's start, and keeps it there.
 * Smaller models, and other collectors, only lose the speed. The price is the unused rest of each slab's last region.
 */
final class Slabs {
    private static final int CACHE_LINE = 16;

    /** What an array's header of 16 bytes leaves of its first line. */
    private static final int LEAD = CACHE_LINE - 4;

    /** With its header and lead, a full slab is 16 MiB. One float more would take another region, and waste it. */
    private static final int SLAB = (4 << 20) - CACHE_LINE;

    /** Packed weights, which move once. Another plan may share them, and be running. */
    static final class Weights {
        private volatile Packed packed;

        /** In an array of their own. */
        Weights(int size, Consumer<Packed> packer) {
            Packed own = new Packed(
                    new float[Tensor.sizeOf((int) Math.min((long) LEAD + size, Integer.MAX_VALUE))], LEAD, size);
            packer.accept(own);
            packed = own;
        }

        Packed packed() {
            return packed;
        }

        int size() {
            return packed.size();
        }
    }

    private final List<Weights> waiting = new ArrayList<>();
    private int waitingFloats;

    /** Has {@code packer} fill {@code size} floats, which are zero at first. */
    Weights pack(int size, Consumer<Packed> packer) {
        Weights weights = new Weights(size, packer);
        if (size < SLAB) {
            if (waitingFloats + inWholeLines(size) > SLAB) {
                gather();
            }
            waiting.add(weights);
            waitingFloats += inWholeLines(size);
        }
        return weights;
    }

    /** Moves the weights that are waiting into one array. */
    void gather() {
        if (waiting.size() > 1) {
            float[] slab = new float[LEAD + waitingFloats];
            int at = LEAD;
            for (Weights weights : waiting) {
                Packed old = weights.packed;
                System.arraycopy(old.array(), old.at(), slab, at, old.size());
                weights.packed = new Packed(slab, at, old.size());
                at += inWholeLines(old.size());
            }
        }
        waiting.clear();
        waitingFloats = 0;
    }

    private static int inWholeLines(int floats) {
        return (floats + CACHE_LINE - 1) & -CACHE_LINE;
    }
}
