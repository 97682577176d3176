package dev.paddock.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One version's work on one device, guarded by the lock of its {@link Rota}. When idle it refers to no model. */
final class Lane {
    /** A run this short is not worth a hand-off between threads, and is soon out of the way. */
    private static final long SHORT_NANOS = 10_000_000;

    private static final int LARGEST_BATCH = 64;
    /** How many batches the pace of a queue is judged by. */
    private static final int DRAINS_REMEMBERED = 16;

    private static final Priority[] PRIORITIES = Priority.values();

    private final Map<Priority, Deque<Ticket>> waiting = new EnumMap<>(Priority.class);
    private final long mostBatchBytes;
    private long batchBytes;
    private long lastNanos = -1;
    private long lastBytes;
    /** Since when the queue has waited for its next batch to be taken. */
    private long stalledSince;
    /** Recent time with a queue, and the requests taken in it. Older batches count for less. */
    private double drainNanos;

    private double drainedRequests;
    private int drains;

    final List<Batch> paused = new ArrayList<>();
    /** The device's time that it has had, weighed by priority. */
    long served;
    /** Its waiting tickets, and its batches that have begun. */
    int work;

    int countedRequests;
    long countedBytes;

    Lane(long mostBatchBytes) {
        this.mostBatchBytes = mostBatchBytes;
        this.batchBytes = mostBatchBytes;
    }

    void add(Ticket ticket) {
        if (head() == null) {
            stalledSince = System.nanoTime();
        }
        waiting.computeIfAbsent(ticket.priority(), priority -> new ArrayDeque<>())
                .add(ticket);
    }

    boolean remove(Ticket ticket) {
        Deque<Ticket> queue = waiting.get(ticket.priority());
        return queue != null && queue.remove(ticket);
    }

    /** The oldest of the most urgent. */
    @Nullable
    Ticket head() {
        for (Priority priority : PRIORITIES) {
            Deque<Ticket> queue = waiting.get(priority);
            if (queue != null && !queue.isEmpty()) {
                return queue.peek();
            }
        }
        return null;
    }

    /** The paused batch that should go on, unless {@code rival} is more urgent. */
    @Nullable
    Batch resumable(@Nullable Ticket rival) {
        Batch best = null;
        for (Batch batch : paused) {
            best = best == null || batch.priority().outranks(best.priority()) ? batch : best;
        }
        return best == null || (rival != null && rival.priority().outranks(best.priority())) ? null : best;
    }

    /** Takes the head and those that can join it, but leaves enough of the queue to keep the other workers busy. */
    List<Ticket> take(Ticket head, int workers) {
        Deque<Ticket> queue = Objects.requireNonNull(waiting.get(head.priority()));
        int most = Math.min(LARGEST_BATCH, (queue.size() + workers - 1) / workers);
        List<Ticket> taken = new ArrayList<>(List.of(queue.remove()));
        Optional<Object> key = most > 1 ? head.run.mergeKey() : Optional.empty();
        long bytes = head.bytes;
        for (Iterator<Ticket> rest = queue.iterator(); key.isPresent() && taken.size() < most && rest.hasNext(); ) {
            Ticket next = rest.next();
            if (bytes + next.bytes <= batchBytes && key.equals(next.run.mergeKey())) {
                rest.remove();
                taken.add(next);
                bytes += next.bytes;
            }
        }
        long now = System.nanoTime();
        drainNanos += now - stalledSince - drainNanos / DRAINS_REMEMBERED;
        drainedRequests += taken.size() - drainedRequests / DRAINS_REMEMBERED;
        drains = Math.min(drains + 1, DRAINS_REMEMBERED);
        stalledSince = now;
        return taken;
    }

    /** When a new ticket would have its answer, at the queue's recent pace. It is 0 if that is unknown or none is ahead. */
    long expectedNanos(Priority priority) {
        int ahead = 0;
        for (Map.Entry<Priority, Deque<Ticket>> queue : waiting.entrySet()) {
            ahead += priority.outranks(queue.getKey()) ? 0 : queue.getValue().size();
        }
        return ahead == 0 || drains < DRAINS_REMEMBERED / 2
                ? 0
                : (long) (ahead * drainNanos / drainedRequests) + Math.max(lastNanos, 0);
    }

    void learn(long bytes, long nanos) {
        lastBytes = bytes;
        lastNanos = nanos;
        batchBytes = Math.min(mostBatchBytes, batchBytes + batchBytes / 256 + 1);
    }

    /** A batch of this size did not fit in memory. The limit creeps back as later ones do. */
    void outgrown(long bytes) {
        batchBytes = Math.min(batchBytes, bytes / 2);
    }

    boolean isUntried() {
        return lastNanos < 0;
    }

    /** Judges by the last run, in proportion to the size of the inputs. */
    boolean isShort(Ticket ticket) {
        return !isUntried() && lastNanos * (ticket.bytes + 1.0) / (lastBytes + 1.0) < SHORT_NANOS;
    }
}
