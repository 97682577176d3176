package dev.paddock.scheduler;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.PreparedRun;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A job on its way through the scheduler. */
final class Ticket {
    final Job job;
    final PreparedRun run;
    final Lane lane;
    final MemoryBudget budget;
    final long bytes;
    final long queuedAt = System.nanoTime();
    final CompletableFuture<List<NamedTensor>> answer = new CompletableFuture<>();

    /** Set by its batch, and published once the batch has let go of the model and the device. */
    @Nullable
    List<NamedTensor> outputs;

    @Nullable
    Throwable failure;

    Ticket(Job job, Lane lane, MemoryBudget budget) {
        this.job = job;
        this.run = job.model().prepare(job.inputs(), job.options());
        this.lane = lane;
        this.budget = budget;
        this.bytes = Reservation.bytesOf(job.inputs());
    }

    Priority priority() {
        return job.terms().priority();
    }

    Deadline deadline() {
        return job.terms().deadline();
    }

    /** Whether it takes one of the queue's places. */
    boolean isCounted() {
        return !job.terms().admitted() && priority() != Priority.SHADOW;
    }

    boolean isWanted() {
        return !answer.isDone() && deadline().remainingNanos() > 0;
    }

    void publish() {
        if (outputs != null) {
            answer.complete(outputs);
            outputs = null;
        } else if (!answer.isDone()) {
            answer.completeExceptionally(failure == null ? deadline().exceeded() : failure);
        }
    }
}
