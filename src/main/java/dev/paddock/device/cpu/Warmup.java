package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * Gets the vector loops compiled before a request needs them. Until then each vector is an object and a model takes
 * seconds, so a loop is known to be compiled once it stops allocating.
 */
final class Warmup {
    private static final Duration LONGEST = Duration.ofSeconds(60);
    private static final int CALLS_PER_ROUND = 250;
    /** After this many rounds the compiler has been asked, and more calls would only take its core. */
    private static final int EAGER_ROUNDS = 16;

    /** What asking for the count may itself allocate. */
    private static final int MEASURING_BYTES = 128;

    private static boolean done;

    private Warmup() {}

    static synchronized void run() {
        if (done
                || !(ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads)
                || !threads.isThreadAllocatedMemoryEnabled()) {
            return;
        }
        done = true;
        List<IntConsumer> cold = exercises();
        long end = System.nanoTime() + LONGEST.toNanos();
        for (int round = 0; !cold.isEmpty() && System.nanoTime() < end; round++) {
            int calls = round < EAGER_ROUNDS ? CALLS_PER_ROUND : CALLS_PER_ROUND / 10;
            cold.removeIf(exercise -> {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int call = 0; call < calls; call++) {
                    exercise.accept(call);
                }
                return threads.getCurrentThreadAllocatedBytes() - before < MEASURING_BYTES;
            });
            if (round >= EAGER_ROUNDS) {
                LockSupport.parkNanos(10_000_000);
            }
        }
        if (!cold.isEmpty()) {
            System.getLogger("dev.paddock")
                    .log(
                            System.Logger.Level.WARNING,
                            "The JVM has not compiled " + cold.size()
                                    + " of the vector loops, so some models will be slow.");
        }
    }

    /** Trip counts vary with the call's number, so that the compiler sees every path and leaves none out. */
    private static List<IntConsumer> exercises() {
        float[] in = new float[256 * LANES];
        float[] out = new float[in.length];
        Arrays.fill(in, 0.5f);
        int[] offsets = new int[8];
        List<IntConsumer> exercises = new ArrayList<>();
        for (Tile tile : Tiling.tiles()) {
            exercises.add(call -> tile.run(
                    in,
                    0,
                    LANES,
                    1 + call % tile.rows,
                    in,
                    0,
                    1 + call % 16,
                    in,
                    0,
                    out,
                    0,
                    4 * LANES,
                    (tile.vectors - 1) * LANES));
        }
        for (Band band : Tiling.bands()) {
            exercises.add(call -> band.run(
                    in,
                    0,
                    LANES,
                    (1 + call % 3) * band.rows,
                    in,
                    0,
                    2 + call % 8 * 2,
                    in,
                    0,
                    out,
                    0,
                    4 * LANES,
                    LANES,
                    0,
                    1));
        }
        for (Stencil stencil : Stencil.values()) {
            exercises.add(call -> stencil.run(in, 0, offsets, 0, call % 8, 1, in, 0, 0, out, 0, LANES));
        }
        for (Stem stem : FirstConvolution.stems()) {
            exercises.add(call -> stem.run(in, 0, offsets, call % 8, in, 0, in, 0, out, 0, 2 * LANES, LANES));
        }
        for (Loop loop : Loop.values()) {
            exercises.add(call -> loop.run(in, 0, in, 0, in, 0, 1, 1, out, 0, call % 32 * LANES));
        }
        for (Sweep sweep : Sweep.values()) {
            exercises.add(call -> sweep.run(in, 0, LANES, LANES, out, 0, LANES, LANES, call % 16));
        }
        return exercises;
    }
}
