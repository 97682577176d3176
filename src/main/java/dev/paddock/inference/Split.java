package dev.paddock.inference;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Picks a share of a stream of requests. Multiples of the golden ratio spread evenly and never repeat, so the share is
 * met within a few requests, and a client that sends in a pattern does not always land on one side.
 */
final class Split {
    /** 2^64 divided by the golden ratio. */
    private static final long STEP = 0x9E3779B97F4A7C15L;

    private final AtomicLong position =
            new AtomicLong(ThreadLocalRandom.current().nextLong());

    boolean picks(double share) {
        return (position.addAndGet(STEP) >>> 11) * 0x1p-53 < share;
    }
}
