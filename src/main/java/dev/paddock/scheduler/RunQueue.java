package dev.paddock.scheduler;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Waiting jobs, first in and first out, bounded by count and by bytes. */
final class RunQueue {
    private final QueueLimits limits;
    private final Lock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Deque<Ticket> waiting = new ArrayDeque<>();
    private volatile int length;
    private volatile long bytes;
    private boolean closed;

    RunQueue(QueueLimits limits) {
        this.limits = limits;
    }

    /** An empty queue takes a job of any size, or one larger than the byte limit could never run. */
    void refuseIfFull(long extraBytes) {
        if (length >= limits.requests() || (length > 0 && bytes + extraBytes > limits.bytes())) {
            throw new PaddockException(
                    ErrorCode.OVERLOADED,
                    "The queue is full, with %s requests of %s bytes in all.".formatted(length, bytes),
                    "Try again shortly, or send fewer requests at once.");
        }
    }

    void add(Ticket ticket) {
        lock.lock();
        try {
            if (closed) {
                throw stopping();
            }
            refuseIfFull(ticket.bytes);
            waiting.add(ticket);
            account(ticket.bytes);
            changed.signal();
        } finally {
            lock.unlock();
        }
    }

    /** Waits for the next job. Returns null once the queue is closed. */
    @Nullable
    Ticket take() {
        lock.lock();
        try {
            while (waiting.isEmpty() && !closed) {
                changed.awaitUninterruptibly();
            }
            Ticket next = waiting.poll();
            if (next != null) {
                account(-next.bytes);
            }
            return next;
        } finally {
            lock.unlock();
        }
    }

    /** Takes a job back, unless a worker already has it. */
    boolean withdraw(Ticket ticket) {
        lock.lock();
        try {
            boolean removed = waiting.remove(ticket);
            if (removed) {
                account(-ticket.bytes);
            }
            return removed;
        } finally {
            lock.unlock();
        }
    }

    /** Refuses later jobs, and returns those that were still waiting. */
    List<Ticket> close() {
        lock.lock();
        try {
            closed = true;
            List<Ticket> left = List.copyOf(waiting);
            waiting.clear();
            account(-bytes);
            changed.signalAll();
            return left;
        } finally {
            lock.unlock();
        }
    }

    int length() {
        return length;
    }

    long bytes() {
        return bytes;
    }

    static PaddockException stopping() {
        return new PaddockException(ErrorCode.UNAVAILABLE, "The server is stopping.", "Try again shortly.");
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock; volatile only for those who read without it.
    private void account(long changeInBytes) {
        length = waiting.size();
        bytes += changeInBytes;
    }
}
