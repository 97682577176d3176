package dev.paddock.metrics;

import dev.paddock.engine.Device;
import dev.paddock.inference.ServedVersion;
import dev.paddock.inference.VersionListener;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.DeviceScheduler;
import dev.paddock.scheduler.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each version its meters, and reads them all at each step of the history, on one thread. */
public final class Monitor implements VersionListener.Factory, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

    private final MeterRegistry registry;
    private final Traces traces;
    private final Supplier<List<Device>> devices;
    private final Scheduler scheduler;
    private final History history = new History();
    private final Map<UUID, VersionMeters> versions = new ConcurrentHashMap<>();
    private final Map<String, Long> busyNanos = new HashMap<>();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "paddock-monitor");
        thread.setDaemon(true);
        return thread;
    });
    private long sampledAt = System.nanoTime();

    public Monitor(MeterRegistry registry, Traces traces, Supplier<List<Device>> devices, Scheduler scheduler) {
        this.registry = registry;
        this.traces = traces;
        this.devices = devices;
        this.scheduler = scheduler;
    }

    public void start() {
        Runnable step = () -> {
            try {
                sample();
            } catch (RuntimeException | OutOfMemoryError failure) {
                // An executor never again runs a task that has thrown.
                LOG.warn("A step of the history was lost", failure);
            }
        };
        var unused = clock.scheduleWithFixedDelay(step, History.FINE_SECONDS, History.FINE_SECONDS, TimeUnit.SECONDS);
    }

    public History history() {
        return history;
    }

    public VersionStatistics statistics(ServedVersion version) {
        VersionMeters meters = versions.get(version.stored().id());
        return (meters != null ? meters : new VersionMeters(registry, version.stored(), traces)).statistics();
    }

    @Override
    public VersionListener listenTo(StoredVersion version) {
        VersionMeters meters = new VersionMeters(registry, version, traces);
        versions.put(version.id(), meters);
        return meters;
    }

    @Override
    public synchronized void modelDeleted(String name) {
        versions.values()
                .removeIf(meters -> meters.isDeleted() && meters.model().equals(name));
        history.forget(name);
    }

    /** Ends a step of the history now. */
    public synchronized void sample() {
        long now = System.nanoTime();
        long nanos = Math.max(now - sampledAt, 1);
        sampledAt = now;
        Map<Source, Traffic> traffic = new HashMap<>();
        Map<Source, Integer> queued = new HashMap<>();
        for (Iterator<VersionMeters> each = versions.values().iterator(); each.hasNext(); ) {
            VersionMeters version = each.next();
            if (version.isDeleted()) {
                each.remove();
            }
            for (SourceMeters meters : version.sources()) {
                meters.drain().ifPresent(since -> traffic.put(meters.source(), since));
                int waiting = meters.queued();
                if (waiting > 0) {
                    queued.put(meters.source(), waiting);
                }
            }
        }
        history.add(new Step(System.currentTimeMillis(), nanos / 1e9, traffic, queued, loads(nanos)));
    }

    @Override
    public void close() {
        clock.shutdown();
    }

    private synchronized Map<String, Step.Load> loads(long nanos) {
        Map<String, Long> memory =
                devices.get().stream().collect(Collectors.toMap(Device::name, Device::usedMemoryBytes));
        Map<String, Step.Load> loads = new LinkedHashMap<>();
        for (DeviceScheduler device : scheduler.devices()) {
            long busy = device.busyNanos();
            long before = Objects.requireNonNullElse(busyNanos.put(device.device(), busy), 0L);
            double share = (double) (busy - before) / (double) nanos / device.workers();
            loads.put(
                    device.device(),
                    new Step.Load(
                            Math.max(0, Math.min(share, 1)),
                            device.queuedRequests(),
                            memory.getOrDefault(device.device(), 0L)));
        }
        return loads;
    }
}
