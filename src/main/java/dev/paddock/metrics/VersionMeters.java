package dev.paddock.metrics;

import dev.paddock.error.ErrorCode;
import dev.paddock.inference.ShadowTally;
import dev.paddock.inference.VersionFacts;
import dev.paddock.inference.VersionListener;
import dev.paddock.metrics.Traffic.Figure;
import dev.paddock.metrics.VersionStatistics.Timing;
import dev.paddock.repository.StoredVersion;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One version's meters. They outlast unloading, and a late request cannot bring one back after deletion. */
final class VersionMeters implements VersionListener {
    /** The device of a version that refused requests before it was ever loaded. */
    private static final String NO_DEVICE = "none";

    private final StoredVersion version;
    private final Traces traces;
    private final Map<String, SourceMeters> devices = new ConcurrentHashMap<>();
    private final Set<Meter> others = new HashSet<>();
    private final Map<ShadowTally.Result, Counter> shadowed = new ConcurrentHashMap<>();
    private MeterRegistry registry;
    private volatile @Nullable SourceMeters home;
    private volatile long loadNanos;
    private volatile long lastRequestMillis;
    private volatile boolean deleted;

    VersionMeters(MeterRegistry registry, StoredVersion version, Traces traces) {
        this.registry = registry;
        this.version = version;
        this.traces = traces;
    }

    /** A version on several GPUs has its requests counted under the first, and its runs under each. */
    @Override
    public synchronized void loaded(VersionFacts facts) {
        home = on(facts.device());
        facts.placement().devices().forEach(device -> on(device).holds(facts.memoryBytes()));
        loadNanos = facts.loadTime().toNanos();
        others.add(TimeGauge.builder("paddock.load.duration", () -> loadNanos, TimeUnit.NANOSECONDS)
                .description("The version's latest loading and warming")
                .tags(tags().and("device", facts.device()))
                .register(registry));
        counter("paddock.loads", "Times that the version was loaded", tags()).increment();
    }

    @Override
    public void unloaded() {
        devices.values().forEach(meters -> meters.holds(0));
    }

    @Override
    public SourceMeters on(String device) {
        SourceMeters meters = devices.get(device);
        return meters != null ? meters : register(device);
    }

    @Override
    public void ran(long queuedNanos, long computeNanos) {
        home().ran(queuedNanos, computeNanos);
    }

    @Override
    public void batchRan(int requests, long rows, long computeNanos) {
        home().batchRan(requests, rows, computeNanos);
    }

    @Override
    public void queueChanged(int change) {
        home().queueChanged(change);
    }

    @Override
    public void answered(long totalNanos) {
        home().answered(totalNanos);
        noteRequest();
    }

    @Override
    public void failed(ErrorCode code) {
        home().failed(Outcome.of(code));
        noteRequest();
    }

    @Override
    public void shadowed(ShadowTally.Result result) {
        Counter counter = shadowed.get(result);
        (counter != null ? counter : registerShadow(result)).increment();
    }

    @Override
    public VersionListener forThisRequest() {
        return traces.follow(this, version);
    }

    @Override
    public synchronized void deleted() {
        if (!deleted) {
            deleted = true;
            devices.values().forEach(SourceMeters::unregister);
            others.forEach(registry::remove);
            registry = new CompositeMeterRegistry(); // It has no members, so what is registered later goes nowhere.
        }
    }

    String model() {
        return version.model();
    }

    boolean isDeleted() {
        return deleted;
    }

    Collection<SourceMeters> sources() {
        return devices.values();
    }

    VersionStatistics statistics() {
        SortedMap<Integer, Timing> byRows = new TreeMap<>();
        sources()
                .forEach(
                        meters -> meters.byBatchRows().forEach((rows, runs) -> byRows.merge(rows, runs, Timing::plus)));
        long failures =
                total(Figure.REFUSALS) + total(Figure.OVERLOADS) + total(Figure.TIMEOUTS) + total(Figure.ERRORS);
        return new VersionStatistics(
                lastRequestMillis,
                total(Figure.ROWS),
                total(Figure.BATCHES),
                new Timing(total(Figure.SUCCESSES), total(Figure.SUCCESS_NANOS)),
                new Timing(failures, 0),
                new Timing(total(Figure.RAN), total(Figure.QUEUE_NANOS)),
                new Timing(total(Figure.RAN), total(Figure.COMPUTE_NANOS)),
                byRows);
    }

    /** Written only when it changes, so that busy threads do not fight over its cache line. */
    private void noteRequest() {
        long now = System.currentTimeMillis();
        if (now != lastRequestMillis) {
            lastRequestMillis = now;
        }
    }

    private long total(Figure figure) {
        return sources().stream().mapToLong(meters -> meters.total(figure)).sum();
    }

    private SourceMeters home() {
        SourceMeters meters = home;
        return meters != null ? meters : on(NO_DEVICE);
    }

    private synchronized SourceMeters register(String device) {
        MeterRegistry now = registry;
        return devices.computeIfAbsent(
                device, key -> new SourceMeters(now, new Source(version.model(), version.number(), device)));
    }

    /** All results at once, so that a share of them is 0 and not absent. */
    private synchronized Counter registerShadow(ShadowTally.Result asked) {
        for (ShadowTally.Result result : ShadowTally.Result.values()) {
            Tags tags = tags().and("result", result.name().toLowerCase(Locale.ROOT));
            shadowed.put(result, counter("paddock.shadow.requests", "Copies of live requests, by result", tags));
        }
        return Objects.requireNonNull(shadowed.get(asked));
    }

    private synchronized Counter counter(String name, String description, Tags tags) {
        Counter counter =
                Counter.builder(name).description(description).tags(tags).register(registry);
        others.add(counter);
        return counter;
    }

    private Tags tags() {
        return Tags.of("model", version.model(), "version", Integer.toString(version.number()));
    }
}
