package dev.paddock.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.inference.ShadowTally;
import dev.paddock.repository.StoredVersion;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private static final long MILLI = 1_000_000;

    private final MeterRegistry meters = new SimpleMeterRegistry();

    @Test
    void aPercentileIsWithinSevenPercentAtEveryScale() {
        SourceMeters source = new SourceMeters(meters, new Source("m", 1, "cpu"));
        for (double millis = 0.02; millis < 3_600_000; millis *= 1.03) {
            source.answered((long) (millis * MILLI));
            assertThat(source.drain().orElseThrow().percentileMillis(0.5).orElseThrow())
                    .isCloseTo(millis, withinPercentage(7));
        }
    }

    @Test
    void stepsAddUpToTheFiguresOfAllTheirRequests() {
        Source fast = new Source("fast", 1, "cpu");
        Source slow = new Source("slow", 1, "cpu");
        Step first =
                new Step(1, 1, Map.of(fast, traffic(fast, 98, 1)), Map.of(), Map.of("cpu", new Step.Load(1, 9, 9)));
        Step second = new Step(
                4, 3, Map.of(slow, traffic(slow, 2, 500)), Map.of(slow, 7), Map.of("cpu", new Step.Load(0, 7, 5)));

        Step both = Step.join(List.of(first, second));

        Traffic total = both.total();
        assertThat(total.requests()).isEqualTo(102);
        assertThat(total.requests(Outcome.TIMEOUT)).isEqualTo(2);
        assertThat(total.percentileMillis(0.95).orElseThrow()).isCloseTo(1, withinPercentage(7));
        assertThat(total.percentileMillis(0.99).orElseThrow()).isCloseTo(500, withinPercentage(7));
        assertThat(total.meanBatchSize()).hasValue(50);
        assertThat(total.meanComputeMillis().orElseThrow()).isCloseTo((98 + 2 * 500) / 100.0, within(1e-9));
        assertThat(both.byModel().get("slow").requests()).isEqualTo(3);
        assertThat(both.only(fast::equals).totalQueued()).isZero();
        assertThat(both.devices()).containsEntry("cpu", new Step.Load(0.25, 7, 5));
    }

    @Test
    void theHistoryIsBoundedAndLosesNoRequestWithinItsWindow() {
        Source source = new Source("m", 1, "cpu");
        Traffic two = traffic(source, 1, 1);
        History history = new History();

        for (int step = 1; step <= 15 * 200 + 4; step++) {
            history.add(new Step(step, 2, Map.of(source, two), Map.of(), Map.of()));
        }

        assertThat(history.lastFiveMinutes()).hasSize(150);
        assertThat(history.lastHour()).hasSize(121);
        assertThat(Step.join(history.lastHour()).total().requests()).isEqualTo(2 * (15 * 120 + 4));
        assertThat(history.last(60).total().requests()).isEqualTo(60);
        history.forget("m");
        assertThat(Step.join(history.lastHour()).total().requests()).isZero();
    }

    @Test
    void aLateRequestBringsNoMeterBack() {
        StoredVersion stored =
                new StoredVersion(UUID.randomUUID(), "m", 1, Settings.defaults(), false, Instant.EPOCH, List.of());
        VersionMeters version = new VersionMeters(meters, stored, Traces.OFF);
        version.on("cpu").ran(1, 1);
        assertThat(meters.getMeters()).isNotEmpty();

        version.deleted();
        version.on("cuda:1").ran(1, 1);
        version.failed(ErrorCode.INTERNAL);
        version.shadowed(ShadowTally.Result.SAME);

        assertThat(meters.getMeters()).isEmpty();
    }

    /** One batch of successful requests, and one more that timed out. */
    private Traffic traffic(Source of, int requests, long millis) {
        SourceMeters source = new SourceMeters(meters, of);
        source.batchRan(requests, requests, millis * MILLI);
        for (int i = 0; i < requests; i++) {
            source.ran(0, millis * MILLI);
            source.answered(millis * MILLI);
        }
        source.failed(Outcome.TIMEOUT);
        return source.drain().orElseThrow();
    }
}
