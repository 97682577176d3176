package dev.paddock.device.cpu;

import dev.paddock.device.Deadline;
import dev.paddock.kernel.Host;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Helper threads that join whichever runs are under way, as far as cores are left over: a lone run gets them all, and
 * with a run on each core they sleep. They spin between the kernels of a run, since waking costs more than most kernels.
 */
final class Team implements AutoCloseable {
    /** Below this many operations, sharing a job costs more than it saves. */
    private static final long SMALLEST_SHARED_JOB = 24_000;
    /** About this many operations may pass between two looks at the deadline. */
    private static final long LARGEST_PIECE = 50_000_000;

    private static final int PIECES_PER_THREAD = 6;
    private static final long SPIN_NANOS = 500_000;

    final int threads;
    private final Helper[] helpers;
    private final AtomicReferenceArray<@Nullable Job> board;
    private final AtomicInteger runs = new AtomicInteger();
    private volatile boolean closed;

    Team(int threads) {
        this.threads = threads;
        this.board = new AtomicReferenceArray<>(threads);
        this.helpers = new Helper[threads - 1];
        Arrays.setAll(helpers, Helper::new);
        Arrays.stream(helpers).forEach(Thread::start);
    }

    void enter() {
        runs.incrementAndGet();
    }

    boolean hasSeveralRuns() {
        return runs.get() > 1;
    }

    void leave() {
        runs.decrementAndGet();
    }

    void run(int count, long itemCost, Host.Range body, Deadline deadline) {
        long cost = count * Math.min(Math.max(itemCost, 1), Integer.MAX_VALUE);
        int lanes = (int) Math.min(Math.min(count, 2 * cost / SMALLEST_SHARED_JOB), threads - runs.get() + 1);
        if (lanes <= 1) {
            int pieces = (int) Math.min(count, cost / LARGEST_PIECE + 1);
            for (int piece = 0; piece < pieces; piece++) {
                body.run(bound(piece, pieces, count), bound(piece + 1, pieces, count));
                if (pieces > 1) {
                    deadline.check();
                }
            }
            return;
        }
        long wanted = Math.min(PIECES_PER_THREAD, cost / lanes / SMALLEST_SHARED_JOB) + cost / lanes / LARGEST_PIECE;
        Job job = new Job(
                count, lanes, (int) Math.max(1, Math.min(wanted, (count + lanes - 1L) / lanes)), body, deadline);
        int place = 0;
        while (place < threads && !board.compareAndSet(place, null, job)) {
            place++;
        }
        for (int i = 0; i < lanes - 1; i++) {
            helpers[i].wake();
        }
        job.work(0);
        if (place < threads) {
            board.set(place, null);
        }
        job.await();
    }

    private static int bound(int piece, int pieces, int count) {
        return (int) ((long) piece * count / pieces);
    }

    @Override
    public void close() {
        closed = true;
        Arrays.stream(helpers).forEach(LockSupport::unpark);
    }

    /**
     * Each thread has a lane of neighbouring pieces, so that it finds in its cache what it wrote in the last kernel. It takes
     * them from the front, and others that help it take them from the back.
     */
    private static final class Job {
        /** The lanes' counters lie a cache line apart. */
        private static final int SPACING = 8;

        private static final long ONE_FROM_BACK = 1L << 32;

        private final int count;
        private final int lanes;
        private final int piecesPerLane;
        private final Host.Range body;
        private final Deadline deadline;
        /** For each lane, how many pieces are gone from its back and from its front, as the halves of one number. */
        private final AtomicLongArray taken;

        private final AtomicInteger unfinished;
        private volatile @Nullable Throwable failure;

        Job(int count, int lanes, int piecesPerLane, Host.Range body, Deadline deadline) {
            this.count = count;
            this.lanes = lanes;
            this.piecesPerLane = piecesPerLane;
            this.body = body;
            this.deadline = deadline;
            this.taken = new AtomicLongArray((lanes - 1) * SPACING + 1);
            this.unfinished = new AtomicInteger(lanes * piecesPerLane);
        }

        /** Does the thread's own lane, then what is left of the others. Returns whether there was anything. */
        boolean work(int thread) {
            int done = 0;
            for (int i = 0; i < lanes; i++) {
                int lane = (thread + i) % lanes;
                for (int piece = take(lane, i == 0); piece >= 0; piece = take(lane, i == 0)) {
                    runPiece(lane * piecesPerLane + piece);
                    done++;
                }
            }
            if (done > 0) {
                unfinished.addAndGet(-done);
            }
            return done > 0;
        }

        /** The number of a piece within its lane, or -1 if none is left. */
        private int take(int lane, boolean fromFront) {
            while (true) {
                long gone = taken.get(lane * SPACING);
                int front = (int) gone;
                int back = (int) (gone >> 32);
                if (front + back == piecesPerLane) {
                    return -1;
                } else if (taken.compareAndSet(lane * SPACING, gone, gone + (fromFront ? 1 : ONE_FROM_BACK))) {
                    return fromFront ? front : piecesPerLane - 1 - back;
                }
            }
        }

        private void runPiece(int piece) {
            try {
                int from = bound(piece, lanes * piecesPerLane, count);
                int to = bound(piece + 1, lanes * piecesPerLane, count);
                if (failure == null && from < to) {
                    deadline.check();
                    body.run(from, to);
                }
            } catch (RuntimeException | Error thrown) {
                failure = thrown;
            }
        }

        void await() {
            for (int spins = 0; unfinished.get() > 0; spins++) {
                pause(spins);
            }
            if (failure instanceof RuntimeException thrown) {
                throw thrown;
            } else if (failure instanceof Error thrown) {
                throw thrown;
            }
        }
    }

    /** Now and then it gives the core away, in case the thread that it waits for needs it. */
    @SuppressWarnings("ThreadPriorityCheck")
    private static void pause(int spins) {
        if (spins % 256 == 255) {
            Thread.yield();
        } else {
            Thread.onSpinWait();
        }
    }

    private final class Helper extends Thread {
        private final int index;
        private volatile boolean asleep;

        Helper(int index) {
            super("paddock-cpu-" + (index + 1));
            this.index = index;
            setDaemon(true);
        }

        void wake() {
            if (asleep) {
                asleep = false;
                LockSupport.unpark(this);
            }
        }

        @Override
        public void run() {
            long lastWork = System.nanoTime();
            for (int spins = 0; !closed; spins = (spins + 1) & 0xffff) {
                int active = runs.get();
                boolean wanted = active > 0 && active + index < threads;
                if (wanted && help()) {
                    lastWork = System.nanoTime();
                } else if (wanted && System.nanoTime() - lastWork < SPIN_NANOS) {
                    pause(spins);
                } else {
                    // A job posted just now may miss this helper; its owner then does that lane too.
                    asleep = true;
                    LockSupport.park(this);
                    asleep = false;
                    lastWork = System.nanoTime();
                }
            }
        }

        private boolean help() {
            boolean worked = false;
            for (int place = 0; place < threads; place++) {
                Job job = board.get(place);
                worked |= job != null && job.work(index + 1);
            }
            return worked;
        }
    }
}
