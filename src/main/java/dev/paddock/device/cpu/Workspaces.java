package dev.paddock.device.cpu;

import dev.paddock.device.Deadline;
import dev.paddock.device.Heap;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The scratch memory of all runs, under one budget. Idle workspaces keep their arrays until the budget is needed, or until
 * something else, such as a model that is loading, needs the heap.
 */
final class Workspaces {
    /** What one run works in. Its kernels' buffers are charged after each run, since they are small and bounded. */
    static final class Loan {
        final Workspace workspace;
        private final Scratch scratch = new Scratch();
        private long scratchBytes;

        private Loan(Workspace workspace) {
            this.workspace = workspace;
        }
    }

    private record Idle(SoftReference<Loan> loan, long bytes, long sinceRun, long sinceNanos) {}

    /** A run that is paused for another keeps its workspace, so more are in use than there are threads. */
    private static final int IDLE_PER_THREAD = 3;

    private static final long SLACK_BYTES = 4 << 20;

    private final Team team;
    private final int mostIdle;
    private final long mostBytes;
    private final AtomicLong held = new AtomicLong();
    private final Deque<Idle> idle = new ArrayDeque<>();
    private long runs;

    Workspaces(Team team, long mostBytes) {
        this.team = team;
        this.mostIdle = IDLE_PER_THREAD * team.threads;
        this.mostBytes = mostBytes;
    }

    /** One that has about so many bytes, so that not all grow to the largest model's size. The calling thread must give it back. */
    Loan acquire(long bytes, Deadline deadline) {
        Loan loan = takeIdle(bytes);
        loan = loan == null ? new Loan(new Workspace(this, team)) : loan;
        loan.workspace.begin(deadline);
        loan.scratch.lend();
        team.enter();
        return loan;
    }

    void release(Loan loan) {
        team.leave();
        Scratch.takeBack();
        loan.workspace.end();
        long scratchBytes = loan.scratch.bytes();
        refund(loan.scratchBytes - scratchBytes);
        loan.scratchBytes = scratchBytes;
        long now = System.nanoTime();
        synchronized (idle) {
            idle.push(new Idle(new SoftReference<>(loan), loan.workspace.heldBytes() + scratchBytes, ++runs, now));
            while (idle.size() > mostIdle
                    || Workspace.isStale(
                            runs - idle.getLast().sinceRun(),
                            now - idle.getLast().sinceNanos())) {
                refund(idle.removeLast().bytes());
            }
        }
    }

    private @Nullable Loan takeIdle(long bytes) {
        synchronized (idle) {
            for (Idle next = bestFit(bytes); next != null; next = bestFit(bytes)) {
                idle.remove(next);
                Loan loan = next.loan().get();
                if (loan != null) {
                    return loan;
                }
                refund(next.bytes());
            }
            return null;
        }
    }

    /** The latest that fits fairly, as it may still be in the cache; else the smallest that fits; else the largest. */
    private @Nullable Idle bestFit(long bytes) {
        Idle best = null;
        for (Idle next : idle) {
            if (next.bytes() >= bytes && next.bytes() <= 2 * bytes + SLACK_BYTES) {
                return next;
            } else if (best == null
                    || (best.bytes() < bytes
                            ? next.bytes() > best.bytes()
                            : next.bytes() >= bytes && next.bytes() < best.bytes())) {
                best = next;
            }
        }
        return best;
    }

    /** Frees what the idle workspaces hold. */
    void dropIdle() {
        synchronized (idle) {
            while (!idle.isEmpty()) {
                refund(idle.pop().bytes());
            }
        }
    }

    /** Charges memory that {@code asker} is about to take. */
    void charge(Workspace asker, long bytes) {
        long budget = Math.min(mostBytes, Heap.roomForRuns());
        Heap.addScratch(bytes);
        if (held.addAndGet(bytes) <= budget) {
            return;
        }
        asker.dropFree();
        dropIdle();
        if (held.get() > budget) {
            refund(bytes);
            throw asker.heldBytes() + bytes > budget
                    ? new PaddockException(
                            ErrorCode.TOO_LARGE,
                            "This run needs more than the " + (budget >> 20) + " MiB of memory that runs may use.",
                            "Send a smaller batch or smaller inputs, or give Paddock more memory, within paddock.limits.run-memory.")
                    : overloaded(null);
        }
    }

    /** A run that failed beside others may fit later; one that failed alone never will. */
    static PaddockException exhausted(boolean hadCompany, OutOfMemoryError cause) {
        return hadCompany
                ? overloaded(cause)
                : new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "This run needs more memory than the loaded models leave free.",
                        "Send a smaller batch or smaller inputs, unload other models, or give Paddock more memory.",
                        cause);
    }

    private static PaddockException overloaded(@Nullable Throwable cause) {
        return new PaddockException(
                ErrorCode.OVERLOADED,
                "There is not enough free memory for this run.",
                "Try again shortly, send smaller inputs, or give Paddock more memory.",
                cause);
    }

    void refund(long bytes) {
        if (bytes != 0) {
            held.addAndGet(-bytes);
            Heap.addScratch(-bytes);
        }
    }
}
