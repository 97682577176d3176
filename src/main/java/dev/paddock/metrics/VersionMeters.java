package dev.paddock.metrics;

import dev.paddock.error.ErrorCode;
import dev.paddock.inference.VersionListener;
import dev.paddock.inference.WarmModel;
import dev.paddock.repository.StoredVersion;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;

/** One version's meters. All are registered at once, so that a late request cannot bring one back after deletion. */
public final class VersionMeters implements VersionListener {
    private static final Duration[] BUCKETS = DoubleStream.of(
                    0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000)
            .mapToObj(millis -> Duration.ofNanos((long) (millis * 1e6)))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Tags tags;
    private final List<Meter> meters = new ArrayList<>();
    private final Counter successes;
    private final Counter refusals;
    private final Counter overloads;
    private final Counter timeouts;
    private final Counter errors;
    private final Timer total;
    private final Timer queue;
    private final Timer compute;

    public VersionMeters(MeterRegistry registry, StoredVersion version, WarmModel loaded) {
        this.registry = registry;
        this.tags = Tags.of("model", version.model())
                .and("version", Integer.toString(version.number()))
                .and("device", loaded.model().device());
        this.successes = outcome("success");
        this.refusals = outcome("refused");
        this.overloads = outcome("overloaded");
        this.timeouts = outcome("timeout");
        this.errors = outcome("error");
        this.total = timer("paddock.request.duration", "From a successful request's arrival to its outputs");
        this.queue = timer("paddock.queue.duration", "Waiting for a worker");
        this.compute = timer("paddock.compute.duration", "Running the model");
        long loadNanos = loaded.loadTime().toNanos();
        keep(TimeGauge.builder("paddock.load.duration", () -> loadNanos, TimeUnit.NANOSECONDS)
                .description("Loading and warming the version")
                .tags(tags)
                .register(registry));
    }

    @Override
    public void ran(long queuedNanos, long computeNanos) {
        queue.record(queuedNanos, TimeUnit.NANOSECONDS);
        compute.record(computeNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void answered(long totalNanos) {
        successes.increment();
        total.record(totalNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void failed(ErrorCode code) {
        Counter outcome = switch (code.fault()) {
            case USER -> refusals;
            case RESOURCE -> code == ErrorCode.DEADLINE_EXCEEDED ? timeouts : overloads;
            case INTERNAL -> errors;
        };
        outcome.increment();
    }

    @Override
    public void deleted() {
        meters.forEach(registry::remove);
    }

    private Counter outcome(String outcome) {
        return keep(Counter.builder("paddock.requests")
                .description("Inference requests, by how they ended")
                .tags(tags.and("outcome", outcome))
                .register(registry));
    }

    private Timer timer(String name, String description) {
        return keep(Timer.builder(name)
                .description(description)
                .serviceLevelObjectives(BUCKETS)
                .tags(tags)
                .register(registry));
    }

    private <M extends Meter> M keep(M meter) {
        meters.add(meter);
        return meter;
    }
}
