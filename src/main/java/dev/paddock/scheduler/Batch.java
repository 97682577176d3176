package dev.paddock.scheduler;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.PreparedRun;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tickets of one version that run as one. It stays on one thread, which waits whenever it gives its slot away. */
final class Batch {
    /** How often a run asks whether it should go on. */
    private static final long REVIEW_NANOS = 1_000_000;
    /** How often a paused run asks whether it is still wanted. */
    private static final long PAUSE_MILLIS = 100;

    private final List<Ticket> tickets;
    private final boolean brief;
    private final Semaphore resumed = new Semaphore(0);
    private boolean begun;
    private boolean abandoned;
    private long chargedUntil;
    private long pausedNanos;
    private long sampleBytes = -1;
    private long sampleNanos;
    private long bytesThatDidNotFit;

    Batch(List<Ticket> tickets, boolean brief) {
        this.tickets = tickets;
        this.brief = brief;
    }

    Lane lane() {
        return tickets.get(0).lane;
    }

    Priority priority() {
        return tickets.get(0).priority();
    }

    /** Whether it is expected to end soon enough to run on its caller's thread. */
    boolean isBrief() {
        return brief;
    }

    /** Lets a paused batch go on. Returns false if it has yet to begin, and so needs a thread. */
    boolean resume() {
        if (begun) {
            resumed.release();
        }
        return begun;
    }

    /**
     * Runs the tickets, releases their jobs and leaves the slot. The answers wait for {@link #publish}.
     *
     * @param starter sets going a batch to which this one gives way
     * @return the batch that has the slot now, if any
     */
    @Nullable
    Batch run(Rota rota, Consumer<Batch> starter) {
        begun = true;
        chargedUntil = System.nanoTime();
        try {
            attempt(tickets, rota, starter);
        } catch (RuntimeException | Error failure) {
            tickets.forEach(ticket -> ticket.failure = failure);
        }
        for (Ticket ticket : tickets) {
            try {
                ticket.job.release().run();
            } catch (RuntimeException | Error failure) {
                // Whatever happens here, the slot must be passed on.
                ticket.failure = failure;
            }
        }
        return abandoned ? null : rota.leave(this, System.nanoTime() - chargedUntil);
    }

    /** Gives up a batch for which there is no thread, and returns the next. */
    @Nullable
    Batch refuse(Rota rota, PaddockException refusal) {
        for (Ticket ticket : tickets) {
            ticket.failure = refusal;
            ticket.job.release().run();
        }
        return rota.leave(this, 0);
    }

    void publish() {
        tickets.forEach(Ticket::publish);
    }

    /** Tells the lane what this batch has shown of it. The rota calls it, under its lock. */
    void teach() {
        if (sampleBytes >= 0) {
            lane().learn(sampleBytes, sampleNanos);
        }
        if (bytesThatDidNotFit > 0) {
            lane().outgrown(bytesThatDidNotFit);
        }
    }

    /** A batch that fails is halved, until what is left fits in memory and each bad request is alone. */
    private void attempt(List<Ticket> candidates, Rota rota, Consumer<Batch> starter) {
        List<Ticket> group = new ArrayList<>(candidates);
        group.removeIf(ticket -> !ticket.isWanted());
        if (group.isEmpty() || abandoned) {
            return;
        }
        long bytes = 0;
        long rows = 0;
        for (Ticket ticket : group) {
            bytes += ticket.bytes;
            rows += ticket.run.rows();
        }
        long start = System.nanoTime();
        long pausedBefore = pausedNanos;
        Throwable failure = compute(group, bytes, () -> checkpoint(group, rota, starter), rota);
        long end = System.nanoTime();
        long nanos = end - start - (pausedNanos - pausedBefore);
        ErrorCode code = failure instanceof PaddockException coded ? coded.code() : null;
        boolean shed = priority() == Priority.SHADOW && code == ErrorCode.OVERLOADED;
        if (failure != null && group.size() > 1 && !shed) {
            if (code == ErrorCode.TOO_LARGE || code == ErrorCode.OVERLOADED) {
                bytesThatDidNotFit = bytes;
            }
            attempt(group.subList(0, group.size() / 2), rota, starter);
            attempt(group.subList(group.size() / 2, group.size()), rota, starter);
            return;
        }
        if (failure == null || nanos > sampleNanos + REVIEW_NANOS) {
            sampleBytes = bytes;
            sampleNanos = nanos;
        }
        group.get(0).job.listener().batchRan(group.size(), rows, nanos);
        for (Ticket ticket : group) {
            ticket.failure = failure;
            ticket.job.listener().ran(end - ticket.queuedAt - nanos, nanos);
        }
    }

    /** Returns what went wrong, if anything. */
    private static @Nullable Throwable compute(List<Ticket> group, long bytes, Runnable checkpoint, Rota rota) {
        Ticket first = group.get(0);
        try {
            if (group.size() == 1) {
                first.outputs = first.run.run(checkpoint);
                return null;
            }
            List<PreparedRun> mates =
                    group.stream().skip(1).map(ticket -> ticket.run).toList();
            List<List<NamedTensor>> answers;
            try (Reservation joined = first.budget.reserve()) {
                joined.admit();
                joined.grow(bytes);
                answers = first.run.runWith(mates, checkpoint);
            }
            for (int i = 0; i < group.size(); i++) {
                group.get(i).outputs = answers.get(i);
            }
            return null;
        } catch (OutOfMemoryError exhausted) {
            return Refusals.outOfMemory(rota.busy() > 1, exhausted);
        } catch (RuntimeException | Error failure) {
            return failure;
        }
    }

    private void checkpoint(List<Ticket> group, Rota rota, Consumer<Batch> starter) {
        long now = System.nanoTime();
        long nanos = now - chargedUntil;
        if (nanos < REVIEW_NANOS) {
            return;
        }
        if (!anyWanted(group)) {
            throw group.get(0).deadline().exceeded();
        }
        chargedUntil = now;
        Batch successor = rota.review(this, nanos);
        if (successor != null) {
            starter.accept(successor);
            abandoned = !awaitSlot(rota);
            chargedUntil = System.nanoTime();
            pausedNanos += chargedUntil - now;
            if (abandoned) {
                throw group.get(0).deadline().exceeded();
            }
        }
    }

    /** Returns false if it stopped waiting, as nobody wants its answers any more. */
    private boolean awaitSlot(Rota rota) {
        boolean interrupted = false;
        try {
            while (anyWanted(tickets) || !rota.abandon(this)) {
                try {
                    if (resumed.tryAcquire(PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
                        return true;
                    }
                } catch (InterruptedException deferred) {
                    interrupted = true;
                }
            }
            return false;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean anyWanted(List<Ticket> group) {
        return group.stream().anyMatch(Ticket::isWanted);
    }
}
