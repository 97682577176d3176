package dev.paddock.api;

import java.net.SocketTimeoutException;
import java.util.function.LongSupplier;

/**
 * How far one connection has fallen behind the slowest pace allowed. Only time spent waiting for the client counts,
 * and a fast start earns no credit. Each request and each reply starts level.
 */
final class Lag {
    private final ClientPace pace;
    private final LongSupplier nanoClock;
    private boolean receiving;
    private boolean waiting;
    private long waitingSince;
    private double behindNanos;

    Lag(ClientPace pace, LongSupplier nanoClock) {
        this.pace = pace;
        this.nanoClock = nanoClock;
    }

    void reset() {
        turn(false);
    }

    /** Notes a read that did not block, and returns its count. */
    int received(int bytes) throws SocketTimeoutException {
        if (!receiving) {
            if (bytes <= 0) {
                return bytes; // Between requests, where the idle timeout rules.
            }
            turn(true);
        }
        return moved(bytes);
    }

    /** Notes a write that did not block, and returns its count. */
    int sent(int bytes) throws SocketTimeoutException {
        if (receiving) {
            turn(false);
        }
        return moved(bytes);
    }

    private void turn(boolean toReceiving) {
        receiving = toReceiving;
        waiting = false;
        behindNanos = 0;
    }

    private int moved(int bytes) throws SocketTimeoutException {
        long now = nanoClock.getAsLong();
        double waited = waiting ? (double) (now - waitingSince) : 0;
        behindNanos = Math.max(0, behindNanos + waited - Math.max(bytes, 0) * 1e9 / (double) pace.bytesPerSecond());
        waiting = bytes == 0;
        waitingSince = now;
        if (behindNanos > (double) pace.patience().toNanos()) {
            throw new SocketTimeoutException("The client is slower than paddock.limits.slowest-transfer.");
        }
        return bytes;
    }
}
