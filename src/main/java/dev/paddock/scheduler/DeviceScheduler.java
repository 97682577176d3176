package dev.paddock.scheduler;

import dev.paddock.engine.NamedTensor;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** The workers of one device and the bounded queue in front of them, shared by all of its models. */
public final class DeviceScheduler implements AutoCloseable {
    private final String device;
    private final int workers;
    private final RunQueue queue;
    private final AtomicInteger busy = new AtomicInteger();

    private DeviceScheduler(String device, int workers, QueueLimits limits) {
        this.device = device;
        this.workers = workers;
        this.queue = new RunQueue(limits);
    }

    public static DeviceScheduler start(String device, int workers, QueueLimits limits) {
        DeviceScheduler scheduler = new DeviceScheduler(device, workers, limits);
        for (int i = 0; i < workers; i++) {
            Thread worker = new Thread(scheduler::work, "paddock-%s-worker-%s".formatted(device, i));
            worker.setDaemon(true);
            worker.start();
        }
        return scheduler;
    }

    /** Lets a caller shed a request before it pays for decoding it. {@link #run} checks again. */
    public void refuseIfFull() {
        queue.refuseIfFull(0);
    }

    /**
     * Queues a job and waits for its answer, no longer than its deadline.
     *
     * @throws PaddockException with {@code OVERLOADED}, at once, if the queue is full
     */
    public List<NamedTensor> run(Job job) {
        Ticket ticket;
        try {
            ticket = new Ticket(job);
            queue.add(ticket);
        } catch (RuntimeException | Error refusal) {
            job.release().run();
            throw refusal;
        }
        try {
            return ticket.answer.get(job.deadline().remainingNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw new IllegalStateException("A run failed.", failed);
        } catch (TimeoutException late) {
            abandon(ticket);
            throw job.deadline().exceeded();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            abandon(ticket);
            throw RunQueue.stopping();
        }
    }

    public String device() {
        return device;
    }

    public int workers() {
        return workers;
    }

    public int busyWorkers() {
        return busy.get();
    }

    public int queuedRequests() {
        return queue.length();
    }

    public long queuedBytes() {
        return queue.bytes();
    }

    /** Refuses what is still queued. Runs under way end by themselves. */
    @Override
    public void close() {
        for (Ticket ticket : queue.close()) {
            ticket.job.release().run();
            ticket.answer.completeExceptionally(RunQueue.stopping());
        }
    }

    private void abandon(Ticket ticket) {
        if (queue.withdraw(ticket)) {
            ticket.job.release().run();
        }
    }

    private void work() {
        while (serveNext()) {
            // A method of its own, so that an idle worker's stack keeps no tensors or model alive.
        }
    }

    private boolean serveNext() {
        Ticket ticket = queue.take();
        if (ticket == null) {
            return false;
        }
        try {
            ticket.answer.complete(execute(ticket));
        } catch (RuntimeException | Error failure) {
            ticket.answer.completeExceptionally(failure);
        }
        return true;
    }

    private List<NamedTensor> execute(Ticket ticket) {
        Job job = ticket.job;
        long start = System.nanoTime();
        boolean hadCompany = busy.incrementAndGet() > 1;
        try {
            long remaining = job.deadline().remainingNanos();
            if (remaining <= 0) {
                throw job.deadline().exceeded();
            }
            return job.model().run(job.inputs(), job.options().withTimeout(Duration.ofNanos(remaining)));
        } catch (OutOfMemoryError exhausted) {
            throw outOfMemory(hadCompany || busy.get() > 1, exhausted);
        } finally {
            busy.decrementAndGet();
            long end = System.nanoTime();
            job.release().run();
            job.listener().ran(start - ticket.queuedAt, end - start);
        }
    }

    /** A request that failed beside others may fit later; one that failed alone never will. */
    public static PaddockException outOfMemory(boolean hadCompany, OutOfMemoryError cause) {
        return hadCompany
                ? new PaddockException(
                        ErrorCode.OVERLOADED,
                        "Memory ran out while this request ran beside others.",
                        "Try again shortly, or send smaller inputs.",
                        cause)
                : new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "The request needs more memory than the server has free.",
                        "Send smaller inputs, or give the server more memory.",
                        cause);
    }
}
