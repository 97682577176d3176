package dev.paddock.scheduler;

import dev.paddock.engine.NamedTensor;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A job on its way through the scheduler. */
final class Ticket {
    final Job job;
    final long bytes;
    final long queuedAt = System.nanoTime();
    final CompletableFuture<List<NamedTensor>> answer = new CompletableFuture<>();

    Ticket(Job job) {
        this.job = job;
        long total = 0;
        for (Tensor input : job.inputs().values()) {
            total += TensorBytes.length(input);
        }
        this.bytes = total;
    }
}
