package dev.paddock.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.engine.RunOptions;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The sharing of a device, with made-up times and no threads. */
class RotaTest {
    private static final long MILLISECOND = 1_000_000;

    private final Lane a = new Lane(0);
    private final Lane b = new Lane(0);

    @Test
    void versionsShareTimeAndNotTurns() {
        Rota rota = new Rota(1, new QueueLimits(1000, 1 << 20));
        Batch first = enter(rota, a, Priority.NORMAL, 500);
        enter(rota, b, Priority.NORMAL, 500);
        assertThat(turnsOfB(rota, first, 110, 10, 1)).isBetween(95, 105);
    }

    @Test
    void priorityWeighsAShareButStarvesNobody() {
        Rota rota = new Rota(1, new QueueLimits(1000, 1 << 20));
        Batch first = enter(rota, a, Priority.HIGH, 500);
        enter(rota, b, Priority.NORMAL, 500);
        assertThat(turnsOfB(rota, first, 100, 10, 10)).isBetween(18, 22);
    }

    @Test
    void aVersionThatAskedForLittleCannotSaveUpToStarveAnother() {
        Rota rota = new Rota(2, new QueueLimits(1000, 1 << 20));
        enter(rota, b, Priority.NORMAL, 1);
        Batch running = enter(rota, a, Priority.NORMAL, 500);
        running = rota.leave(running, 100_000 * MILLISECOND);
        enter(rota, b, Priority.NORMAL, 500);
        assertThat(turnsOfB(rota, running, 100, 10, 10)).isBetween(48, 55);
    }

    private int turnsOfB(Rota rota, Batch first, int turns, long millisOfA, long millisOfB) {
        int count = 0;
        Batch running = first;
        for (int turn = 0; turn < turns; turn++) {
            boolean ofB = running.lane() == b;
            count += ofB ? 1 : 0;
            running = rota.leave(running, (ofB ? millisOfB : millisOfA) * MILLISECOND);
        }
        return count;
    }

    /** Returns the batch of the first ticket, if that got a slot. */
    private static Batch enter(Rota rota, Lane lane, Priority priority, int count) {
        Job.Terms terms = new Job.Terms(Deadline.after(Duration.ofDays(1)), priority, new Cancellation(), true);
        Job job = new Job(new FakeModel(), Map.of(), RunOptions.defaults(), terms, (queued, ran) -> {}, () -> {});
        return IntStream.range(0, count)
                .mapToObj(i -> rota.enter(new Ticket(job, lane, MemoryBudget.ofHeap())))
                .toList()
                .get(0);
    }
}
