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

    private record Idle(SoftReference<Loan> loan, long bytes) {}

    private final Team team;
    private final int mostIdle;
    private final long mostBytes;
    private final AtomicLong held = new AtomicLong();
    private final Deque<Idle> idle = new ArrayDeque<>();

    Workspaces(Team team, int mostIdle, long mostBytes) {
        this.team = team;
        this.mostIdle = mostIdle;
        this.mostBytes = mostBytes;
    }

    /** The calling thread must give it back. */
    Loan acquire(Deadline deadline) {
        Loan loan = takeIdle();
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
        synchronized (idle) {
            if (idle.size() < mostIdle) {
                idle.push(new Idle(new SoftReference<>(loan), loan.workspace.heldBytes() + scratchBytes));
                return;
            }
        }
        drop(loan);
    }

    private void drop(Loan loan) {
        loan.workspace.dropFree();
        refund(loan.scratchBytes);
    }

    private @Nullable Loan takeIdle() {
        synchronized (idle) {
            for (Idle next = idle.poll(); next != null; next = idle.poll()) {
                Loan loan = next.loan().get();
                if (loan != null) {
                    return loan;
                }
                refund(next.bytes());
            }
            return null;
        }
    }

    /** Frees what the idle workspaces hold. */
    void dropIdle() {
        for (Loan loan = takeIdle(); loan != null; loan = takeIdle()) {
            drop(loan);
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
