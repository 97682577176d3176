package dev.paddock.repository;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells caches when any server has changed the database. One thread polls the change counter for all of them. */
public final class Changes implements AutoCloseable {
    static final Duration PERIOD = Duration.ofMillis(500);

    /** However many requests miss a cache, polls are this far apart. */
    static final Duration LEAST_GAP = Duration.ofMillis(20);

    /** No request waits longer for a poll. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(Changes.class);

    private final LongSupplier revision;
    private final Function<Throwable, String> reasons;
    private final boolean shared;
    private final List<Follower> followers = new CopyOnWriteArrayList<>();
    private volatile long upToDateAt = System.nanoTime();
    private @Nullable Thread poller;
    private long begun;
    private long ended;
    private long wanted;
    private boolean failing;
    private boolean overdue;
    private boolean closed;

    Changes(LongSupplier revision, Function<Throwable, String> reasons, boolean shared) {
        this.revision = revision;
        this.reasons = reasons;
        this.shared = shared;
    }

    /** Has {@code reload} run soon, after every change from then on, and again whenever it has thrown. */
    public synchronized void follow(Runnable reload) {
        followers.add(new Follower(reload));
        if (poller == null) {
            poller = new Thread(this::pollUntilClosed, "paddock-changes");
            poller.setDaemon(true);
            poller.start();
        }
    }

    /**
     * Returns once the followers have every change that was committed before the call, or at once if the database is
     * down or this server's alone. The caller must hold no lock that a follower takes.
     */
    public void catchUp() {
        if (shared) {
            awaitFreshPoll();
        }
    }

    /** The time since the followers were last known to be up to date. */
    public Duration lag() {
        return Duration.ofNanos(System.nanoTime() - upToDateAt);
    }

    /** No interrupt: it would close H2's file. */
    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    private synchronized void awaitFreshPoll() {
        if (poller == null || failing || overdue) {
            return;
        }
        // A poll that is under way may have read the counter already.
        long needed = begun + 1;
        wanted = needed;
        notifyAll();
        try {
            waitUntil(() -> ended >= needed, PATIENCE);
            overdue = ended < needed;
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private void pollUntilClosed() {
        try {
            do {
                endPoll(poll());
            } while (awaitNextPoll());
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns what went wrong, if anything. One follower's failure holds back no other. */
    private @Nullable Throwable poll() {
        synchronized (this) {
            begun++;
        }
        long start = System.nanoTime();
        long now;
        try {
            now = revision.getAsLong();
        } catch (RuntimeException | OutOfMemoryError unreachable) {
            return unreachable;
        }
        Throwable failure = null;
        for (Follower follower : followers) {
            try {
                follower.bringTo(now);
            } catch (RuntimeException | OutOfMemoryError thrown) {
                failure = thrown;
            }
        }
        if (failure == null) {
            upToDateAt = start;
        }
        return failure;
    }

    private synchronized void endPoll(@Nullable Throwable failure) {
        if (failure != null && !failing && !closed) {
            LOG.warn("Cannot read the database, and answers from what it last held: {}", reasons.apply(failure));
        } else if (failure == null && failing) {
            LOG.info("The database is back");
        }
        failing = failure != null;
        overdue = false;
        ended = begun;
        notifyAll();
    }

    private synchronized boolean awaitNextPoll() throws InterruptedException {
        waitUntil(() -> false, LEAST_GAP);
        waitUntil(() -> wanted > begun, PERIOD.minus(LEAST_GAP));
        return !closed;
    }

    private synchronized void waitUntil(BooleanSupplier done, Duration most) throws InterruptedException {
        long start = System.nanoTime();
        for (long left = most.toNanos();
                left > 0 && !closed && !done.getAsBoolean();
                left = most.toNanos() - (System.nanoTime() - start)) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }

    private static final class Follower {
        private final Runnable reload;
        private long seen = -1;

        Follower(Runnable reload) {
            this.reload = reload;
        }

        void bringTo(long revision) {
            if (revision != seen) {
                reload.run();
                seen = revision;
            }
        }
    }
}
