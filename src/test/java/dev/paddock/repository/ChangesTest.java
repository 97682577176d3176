package dev.paddock.repository;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChangesTest {
    private final AtomicLong revision = new AtomicLong();
    private final AtomicLong seen = new AtomicLong(-1);
    private final AtomicInteger polls = new AtomicInteger();
    private volatile Runnable duringPoll = () -> {};
    private final Changes changes = new Changes(this::poll, Throwable::toString, true);

    @AfterEach
    void close() {
        changes.close();
    }

    @Test
    void aChangeArrivesUnaskedAndSeveralPollsFitInTwoSeconds() {
        changes.follow(() -> seen.set(revision.get()));
        await(() -> seen.get() == 0);
        revision.set(7);
        await(() -> seen.get() == 7);
        assertThat(Changes.PERIOD.multipliedBy(4)).isLessThanOrEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void catchingUpSeesEveryEarlierChange() {
        changes.follow(() -> seen.set(revision.get()));
        for (int change = 1; change <= 20; change++) {
            revision.set(change);
            changes.catchUp();
            assertThat(seen).hasValue(change);
        }
    }

    @Test
    void missesShareTheirPolls() {
        long start = System.nanoTime();
        changes.follow(() -> {});
        for (int miss = 0; miss < 10; miss++) {
            IntStream.range(0, 8).parallel().forEach(each -> changes.catchUp());
        }
        assertThat((long) polls.get())
                .isLessThanOrEqualTo(1 + (System.nanoTime() - start) / Changes.LEAST_GAP.toNanos());
    }

    @Test
    void aFollowerThatThrowsIsCalledAgainAndHoldsBackNoOther() {
        AtomicInteger calls = new AtomicInteger();
        changes.follow(() -> {
            if (calls.incrementAndGet() < 2 || seen.get() < 0) {
                throw new IllegalStateException();
            }
        });
        changes.follow(() -> seen.set(revision.get()));
        await(() -> calls.get() >= 2 && seen.get() == 0);
    }

    @Test
    void aDatabaseThatHangsHoldsNoRequest() {
        CompletableFuture<Void> back = new CompletableFuture<>();
        duringPoll = back::join;
        changes.follow(() -> seen.set(revision.get()));

        // Were each to wait its two seconds, this would take an hour.
        for (int miss = 0; miss < 2000; miss++) {
            changes.catchUp();
        }

        assertThat(seen).hasValue(-1);
        assertThat(changes.lag()).isGreaterThan(Duration.ofSeconds(1));
        back.complete(null);
        await(() -> seen.get() == 0);
    }

    private long poll() {
        polls.incrementAndGet();
        duringPoll.run();
        return revision.get();
    }
}
