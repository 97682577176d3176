package dev.paddock.scheduler;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.error.PaddockException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The workers of one device and the bounded queues in front of them, shared by all of its models. */
public final class DeviceScheduler implements AutoCloseable {
    /** On a core, larger batches are no faster for each item, and only make their requests wait. */
    private static final long CPU_BATCH_BYTES = 2 << 20;

    private static final long GPU_BATCH_BYTES = 64 << 20;

    private final String device;
    private final int workers;
    private final QueueLimits limits;
    private final Rota rota;
    private final LoadingCache<Model, Lane> lanes;
    private final ExecutorService threads;
    private final ScheduledThreadPoolExecutor alarms;

    private DeviceScheduler(String device, int workers, QueueLimits limits) {
        this.device = device;
        this.workers = workers;
        this.limits = limits;
        this.rota = new Rota(workers, limits);
        long batchBytes = device.equals("cpu") ? CPU_BATCH_BYTES : GPU_BATCH_BYTES;
        this.lanes = Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(model -> new Lane(batchBytes));
        this.threads = Executors.newCachedThreadPool(daemons("worker"));
        this.alarms = new ScheduledThreadPoolExecutor(1, daemons("deadlines"));
        alarms.setRemoveOnCancelPolicy(true);
    }

    /** At most {@code workers} runs compute at once. */
    public static DeviceScheduler start(String device, int workers, QueueLimits limits) {
        return new DeviceScheduler(device, workers, limits);
    }

    /** Lets a caller shed a request before it pays for decoding it. {@link #run} checks again. */
    void refuseIfFull(Model model) {
        rota.refuseIfFull(lanes.get(model), Priority.NORMAL, 0);
    }

    /**
     * Waits for a job's answer, no longer than its deadline. A short job that finds a free slot runs on this thread.
     *
     * @throws PaddockException at once if the inputs are wrong or the queue is full
     */
    List<NamedTensor> run(Job job, MemoryBudget memory) {
        Ticket ticket = enter(job, memory, true);
        try {
            return Caller.await(ticket.answer, ticket.deadline());
        } catch (PaddockException failure) {
            throw ticket.answer.isDone() ? failure : abandon(ticket, failure);
        }
    }

    /** Refuses as {@link #run} does, but does not wait. What depends on the answer runs on a worker. */
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling an alarm cannot fail.
    CompletableFuture<List<NamedTensor>> submit(Job job, MemoryBudget memory) {
        Ticket ticket = enter(job, memory, false);
        try {
            Future<?> alarm = alarms.schedule(
                    () -> abandon(ticket, ticket.deadline().exceeded()),
                    ticket.deadline().remainingNanos(),
                    TimeUnit.NANOSECONDS);
            ticket.answer.whenComplete((outputs, failure) -> alarm.cancel(false));
        } catch (RejectedExecutionException closed) {
            abandon(ticket, Refusals.stopping());
        }
        return ticket.answer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Forgetting a watcher cannot fail.
    private Ticket enter(Job job, MemoryBudget memory, boolean mayRunHere) {
        Cancellation cancellation = job.terms().cancellation();
        Ticket ticket;
        Batch batch;
        try {
            ticket = new Ticket(job, lanes.get(job.model()), memory);
            Caller.check();
            if (cancellation.isCancelled()) {
                throw Refusals.cancelled();
            }
            batch = rota.enter(ticket);
        } catch (RuntimeException | Error refusal) {
            job.release().run();
            throw refusal;
        }
        Runnable watcher = () -> abandon(ticket, Refusals.cancelled());
        cancellation.watch(watcher);
        ticket.answer.whenComplete((outputs, failure) -> cancellation.forget(watcher));
        if (batch != null && mayRunHere && batch.isBrief()) {
            setGoing(batch.run(rota, this::setGoing));
            batch.publish();
        } else {
            setGoing(batch);
        }
        return ticket;
    }

    private PaddockException abandon(Ticket ticket, PaddockException reason) {
        if (rota.withdraw(ticket)) {
            ticket.job.release().run();
        }
        ticket.answer.completeExceptionally(reason);
        return reason;
    }

    private void setGoing(@Nullable Batch first) {
        Batch batch = first;
        while (batch != null && !batch.resume()) {
            // Handed over in a holder, so that a worker that stays busy does not keep its first batch alive.
            AtomicReference<@Nullable Batch> holder = new AtomicReference<>(batch);
            try {
                threads.execute(() -> work(holder.getAndSet(null)));
                return;
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                Batch refused = batch;
                batch = refused.refuse(
                        rota,
                        noThread instanceof OutOfMemoryError exhausted
                                ? Refusals.outOfMemory(true, exhausted)
                                : Refusals.stopping());
                refused.publish();
            }
        }
    }

    private void work(@Nullable Batch batch) {
        while (batch != null) {
            Batch next = batch.run(rota, this::setGoing);
            boolean onItsOwnThread = next != null && next.resume();
            batch.publish();
            batch = onItsOwnThread ? null : next;
        }
    }

    private ThreadFactory daemons(String role) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, "paddock-%s-%s-%s".formatted(device, role, count.getAndIncrement()));
            thread.setDaemon(true);
            return thread;
        };
    }

    public String device() {
        return device;
    }

    public int workers() {
        return workers;
    }

    public int busyWorkers() {
        return rota.busy();
    }

    public int queuedRequests() {
        return rota.waiting();
    }

    public long queuedBytes() {
        return rota.waitingBytes();
    }

    /** The time that all workers together have computed so far. */
    public long busyNanos() {
        return rota.busyNanos();
    }

    double load() {
        return rota.load();
    }

    QueueLimits limits() {
        return limits;
    }

    /** Refuses what is still queued. Runs under way end by themselves. */
    @Override
    public void close() {
        for (Ticket ticket : rota.close()) {
            ticket.job.release().run();
            ticket.answer.completeExceptionally(Refusals.stopping());
        }
        threads.shutdown();
        alarms.shutdown();
    }
}
