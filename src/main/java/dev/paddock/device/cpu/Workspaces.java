package dev.paddock.device.cpu;

import dev.paddock.device.Deadline;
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
    private record Idle(SoftReference<Workspace> workspace, long bytes) {}

    private final Team team;
    private final int mostIdle;
    private final long budget;
    private final AtomicLong held = new AtomicLong();
    private final Deque<Idle> idle = new ArrayDeque<>();

    Workspaces(Team team, int mostIdle, long budget) {
        this.team = team;
        this.mostIdle = mostIdle;
        this.budget = budget;
    }

    Workspace acquire(Deadline deadline) {
        Workspace workspace = takeIdle();
        workspace = workspace == null ? new Workspace(this, team) : workspace;
        workspace.begin(deadline);
        team.enter();
        return workspace;
    }

    void release(Workspace workspace) {
        team.leave();
        workspace.end();
        synchronized (idle) {
            if (idle.size() < mostIdle) {
                idle.push(new Idle(new SoftReference<>(workspace), workspace.heldBytes()));
                return;
            }
        }
        workspace.dropFree();
    }

    private @Nullable Workspace takeIdle() {
        synchronized (idle) {
            for (Idle next = idle.poll(); next != null; next = idle.poll()) {
                Workspace workspace = next.workspace().get();
                if (workspace != null) {
                    return workspace;
                }
                refund(next.bytes());
            }
            return null;
        }
    }

    /** Frees what the idle workspaces hold. */
    void dropIdle() {
        for (Workspace workspace = takeIdle(); workspace != null; workspace = takeIdle()) {
            workspace.dropFree();
        }
    }

    /** Charges memory that {@code asker} is about to take. */
    void charge(Workspace asker, long bytes) {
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
                            "Send a smaller batch or smaller inputs, or give Paddock more memory.")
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
        held.addAndGet(-bytes);
    }
}
