package dev.paddock.metrics;

import dev.paddock.metrics.Traffic.Figure;
import dev.paddock.metrics.VersionStatistics.Timing;
import dev.paddock.scheduler.RunListener;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.DoubleStream;

/** The meters of one version on one device. All are made at once, so recording looks nothing up. */
final class SourceMeters implements RunListener {
    private static final Duration[] TIME_BUCKETS = DoubleStream.of(
                    0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000)
            .mapToObj(millis -> Duration.ofNanos((long) (millis * 1e6)))
            .toArray(Duration[]::new);
    private static final int BATCH_SIZES_KEPT = 64;

    private final MeterRegistry registry;
    private final Source source;
    private final Tags tags;
    private final List<Meter> meters = new ArrayList<>();
    private final LongAdder[] figures = new LongAdder[Figure.values().length];
    private final long[] sampled = new long[figures.length];
    private final Latencies latencies = new Latencies();
    private final Map<Integer, Timing> byBatchRows = new ConcurrentHashMap<>();
    private final AtomicInteger queued = new AtomicInteger();
    private final AtomicLong memoryBytes = new AtomicLong();
    private final Timer total;
    private final Timer queue;
    private final Timer compute;
    private final DistributionSummary batchSize;

    SourceMeters(MeterRegistry registry, Source source) {
        this.registry = registry;
        this.source = source;
        this.tags = Tags.of("model", source.model(), "version", Integer.toString(source.version()))
                .and("device", source.device());
        Arrays.setAll(figures, i -> new LongAdder());
        for (Outcome outcome : Outcome.values()) {
            keep(FunctionCounter.builder(
                            "paddock.requests", figures[Figure.of(outcome).slot()], LongAdder::doubleValue)
                    .description("Inference requests, by how they ended")
                    .tags(tags.and("outcome", outcome.word()))
                    .register(registry));
        }
        this.total = timer("paddock.request.duration", "From a successful request's arrival to its outputs");
        this.queue = timer("paddock.queue.duration", "Waiting for a worker");
        this.compute = timer("paddock.compute.duration", "Running the batch that a request was in");
        this.batchSize = keep(DistributionSummary.builder("paddock.batch.size")
                .description("Requests in one run")
                .serviceLevelObjectives(1, 2, 4, 8, 16, 32, 64)
                .tags(tags)
                .register(registry));
        keep(FunctionCounter.builder(
                        "paddock.version.busy", figures[Figure.BUSY_NANOS.slot()], nanos -> nanos.doubleValue() / 1e9)
                .description("Workers' time spent on the version")
                .baseUnit("seconds")
                .tags(tags)
                .register(registry));
        gauge("paddock.version.queued", "The version's requests that wait for a worker", queued);
        gauge("paddock.version.memory.bytes", "What the version holds while it is loaded", memoryBytes);
    }

    @Override
    public void ran(long queuedNanos, long computeNanos) {
        add(Figure.RAN, 1);
        add(Figure.QUEUE_NANOS, queuedNanos);
        add(Figure.COMPUTE_NANOS, computeNanos);
        queue.record(queuedNanos, TimeUnit.NANOSECONDS);
        compute.record(computeNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void batchRan(int requests, long rows, long computeNanos) {
        add(Figure.BATCHES, 1);
        add(Figure.ROWS, rows);
        add(Figure.BUSY_NANOS, computeNanos);
        batchSize.record(requests);
        Integer size = (int) Math.min(rows, Integer.MAX_VALUE);
        if (byBatchRows.containsKey(size) || byBatchRows.size() < BATCH_SIZES_KEPT) {
            byBatchRows.merge(size, new Timing(1, computeNanos), Timing::plus);
        }
    }

    @Override
    public void queueChanged(int change) {
        queued.addAndGet(change);
    }

    void answered(long totalNanos) {
        latencies.record(totalNanos);
        add(Figure.SUCCESSES, 1);
        add(Figure.SUCCESS_NANOS, totalNanos);
        total.record(totalNanos, TimeUnit.NANOSECONDS);
    }

    void failed(Outcome outcome) {
        add(Figure.of(outcome), 1);
    }

    void holds(long bytes) {
        memoryBytes.set(bytes);
    }

    Source source() {
        return source;
    }

    int queued() {
        return queued.get();
    }

    long total(Figure figure) {
        return figures[figure.slot()].sum();
    }

    Map<Integer, Timing> byBatchRows() {
        return byBatchRows;
    }

    /** The traffic since the last call, if there was any. For one thread at a time. */
    Optional<Traffic> drain() {
        long[] since = new long[figures.length];
        for (int i = 0; i < since.length; i++) {
            since[i] = figures[i].sum() - sampled[i];
            sampled[i] += since[i];
        }
        return Arrays.stream(since).allMatch(count -> count == 0)
                ? Optional.empty()
                : Optional.of(new Traffic(since, latencies.drain()));
    }

    void unregister() {
        meters.forEach(registry::remove);
    }

    private void add(Figure figure, long amount) {
        figures[figure.slot()].add(amount);
    }

    private Timer timer(String name, String description) {
        return keep(Timer.builder(name)
                .description(description)
                .serviceLevelObjectives(TIME_BUCKETS)
                .tags(tags)
                .register(registry));
    }

    private void gauge(String name, String description, Number value) {
        keep(Gauge.builder(name, () -> value)
                .description(description)
                .tags(tags)
                .register(registry));
    }

    private <M extends Meter> M keep(M meter) {
        meters.add(meter);
        return meter;
    }
}
