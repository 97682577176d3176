package dev.paddock.scheduler;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides who holds a device's slots, and has no threads of its own. The version that has had the least of the device
 * goes next. A method that returns a batch has given it a slot, and the caller must set it going.
 */
final class Rota {
    /** A run gives way only to a version that is this far behind, so that two do not swap at every operator. */
    private static final long SLICE_NANOS = 10_000_000;
    /** A version that was idle comes back this far behind at most: enough to go first, too little to hog. */
    private static final long CREDIT_NANOS = 3 * SLICE_NANOS;

    /** All versions together may queue this many times what one may. */
    private static final int FULL_LANES = 3;

    private static final int MOST_SHADOWS = 16;
    /** Each paused run holds a thread and its memory. As many places again are kept for giving way to short runs. */
    private static final int PAUSED_PER_SLOT = 2;

    private final int slots;
    private final QueueLimits limits;
    private final Set<Lane> active = new LinkedHashSet<>();
    private int busy;
    private int paused;
    private int waiting;
    private int waitingShadows;
    private int counted;
    private long waitingBytes;
    private long busyNanos;
    /** The least served of the lanes that want more. One that has all it asks for cannot save up against it. */
    private long clock;

    private boolean closed;

    Rota(int slots, QueueLimits limits) {
        this.slots = slots;
        this.limits = limits;
    }

    /** An empty lane takes a job of any size, or neither a large job nor a quiet model could count on a place. */
    synchronized void refuseIfFull(Lane lane, Priority priority, long bytes) {
        if (lane.countedRequests > 0
                && (lane.countedRequests >= limits.placesFor(priority)
                        || counted >= (long) FULL_LANES * limits.requests()
                        || lane.countedBytes + bytes > limits.bytes())) {
            throw Refusals.full(lane.countedRequests);
        }
    }

    /** Queues a ticket, or gives it a free slot. */
    synchronized @Nullable Batch enter(Ticket ticket) {
        if (closed) {
            throw Refusals.stopping();
        }
        Lane lane = ticket.lane;
        if (ticket.isCounted()) {
            refuseIfFull(lane, ticket.priority(), ticket.bytes);
            // Otherwise, under overload, each run would begin just before its deadline, and none would end.
            long expected = lane.expectedNanos(ticket.priority());
            if (expected > 0 && expected + expected / 4 > ticket.deadline().remainingNanos()) {
                throw Refusals.late(expected);
            }
        } else if (ticket.priority() == Priority.SHADOW
                && (waiting + paused > waitingShadows || waitingShadows >= MOST_SHADOWS)) {
            throw Refusals.shed();
        }
        lane.served = Math.max(lane.served, clock - CREDIT_NANOS);
        if (lane.work++ == 0) {
            active.add(lane);
        }
        if (busy < slots) {
            busy++;
            return new Batch(List.of(ticket), lane.isShort(ticket));
        }
        lane.add(ticket);
        count(ticket, 1);
        return null;
    }

    /** Takes a ticket back, unless a batch already has it. */
    synchronized boolean withdraw(Ticket ticket) {
        boolean removed = ticket.lane.remove(ticket);
        if (removed) {
            count(ticket, -1);
            retire(ticket.lane);
        }
        return removed;
    }

    /**
     * Charges a running batch, and pauses it if another should have its slot.
     *
     * @return the batch that now has the slot, if it changed hands
     * @throws PaddockException if the running batch is a shadow and must stop
     */
    synchronized @Nullable Batch review(Batch running, long nanos) {
        charge(running, nanos);
        Lane rival = neediest(true);
        if (rival == null) {
            return null;
        }
        Priority urgency = Objects.requireNonNull(urgencyOf(rival, true));
        if (urgency == Priority.SHADOW) {
            return null;
        }
        if (running.priority() == Priority.SHADOW) {
            throw Refusals.shed();
        }
        Lane own = running.lane();
        if (rival.equals(own) ? !urgency.outranks(running.priority()) : rival.served + SLICE_NANOS >= own.served) {
            return null;
        }
        Batch next = nextOf(rival, true);
        own.paused.add(running);
        paused++;
        return next;
    }

    /** Ends a paused batch, unless it has just been given a slot. */
    synchronized boolean abandon(Batch batch) {
        boolean removed = batch.lane().paused.remove(batch);
        if (removed) {
            paused--;
            retire(batch.lane());
        }
        return removed;
    }

    /** Ends a running batch, and passes its slot on. */
    synchronized @Nullable Batch leave(Batch ended, long nanos) {
        charge(ended, nanos);
        ended.teach();
        retire(ended.lane());
        Lane lane = neediest(false);
        if (lane == null) {
            busy--;
            return null;
        }
        return nextOf(lane, false);
    }

    /** Refuses later tickets, and returns those that were still waiting. */
    synchronized List<Ticket> close() {
        closed = true;
        List<Ticket> left = new ArrayList<>();
        for (Lane lane : List.copyOf(active)) {
            for (Ticket ticket = lane.head(); ticket != null; ticket = lane.head()) {
                withdraw(ticket);
                left.add(ticket);
            }
        }
        return left;
    }

    private @Nullable Lane neediest(boolean byPausing) {
        if (waiting + paused == 0) {
            return null;
        }
        Lane best = null;
        long least = Long.MAX_VALUE;
        for (Lane lane : active) {
            Priority urgency = urgencyOf(lane, byPausing);
            long served = urgency == Priority.SHADOW ? Long.MAX_VALUE / 2 + lane.served / 2 : lane.served;
            if (urgency != null && served < least) {
                best = lane;
                least = served;
            }
        }
        return best;
    }

    /** The priority of what the lane would do with a slot, if anything. */
    private @Nullable Priority urgencyOf(Lane lane, boolean byPausing) {
        Ticket head = startable(lane, byPausing);
        Batch resumable = lane.resumable(head);
        return resumable != null ? resumable.priority() : head != null ? head.priority() : null;
    }

    private @Nullable Ticket startable(Lane lane, boolean byPausing) {
        Ticket head = lane.head();
        if (head == null || !byPausing) {
            return head;
        }
        int room = PAUSED_PER_SLOT * slots * (lane.isUntried() || lane.isShort(head) ? 2 : 1);
        return paused < room ? head : null;
    }

    private Batch nextOf(Lane lane, boolean byPausing) {
        Ticket head = startable(lane, byPausing);
        Batch resumed = lane.resumable(head);
        if (resumed != null) {
            lane.paused.remove(resumed);
            paused--;
            return resumed;
        }
        List<Ticket> tickets = lane.take(Objects.requireNonNull(head), slots);
        tickets.forEach(ticket -> count(ticket, -1));
        lane.work -= tickets.size() - 1;
        return new Batch(tickets, false);
    }

    private void charge(Batch batch, long nanos) {
        busyNanos += nanos;
        Lane own = batch.lane();
        own.served =
                Math.max(own.served, clock - CREDIT_NANOS) + batch.priority().charge(nanos);
        long least = own.served;
        if (waiting + paused > waitingShadows) {
            for (Lane lane : active) {
                Priority urgency = urgencyOf(lane, false);
                least = urgency == null || urgency == Priority.SHADOW ? least : Math.min(least, lane.served);
            }
        }
        clock = Math.max(clock, least);
    }

    private void retire(Lane lane) {
        if (--lane.work == 0) {
            active.remove(lane);
        }
    }

    private void count(Ticket ticket, int change) {
        waiting += change;
        waitingBytes += change * ticket.bytes;
        if (ticket.isCounted()) {
            counted += change;
            ticket.lane.countedRequests += change;
            ticket.lane.countedBytes += change * ticket.bytes;
        } else if (ticket.priority() == Priority.SHADOW) {
            waitingShadows += change;
        }
        ticket.job.listener().queueChanged(change);
    }

    synchronized int busy() {
        return busy;
    }

    synchronized int waiting() {
        return waiting;
    }

    synchronized long waitingBytes() {
        return waitingBytes;
    }

    synchronized long busyNanos() {
        return busyNanos;
    }

    /** The work that it has for each slot. */
    synchronized double load() {
        return (busy + paused + waiting) / (double) slots;
    }
}
