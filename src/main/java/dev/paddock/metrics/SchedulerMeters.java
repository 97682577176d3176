package dev.paddock.metrics;

import dev.paddock.scheduler.DeviceScheduler;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Supplier;

/** Gauges of one device's queue and workers. */
public record SchedulerMeters(DeviceScheduler scheduler) implements MeterBinder {
    @Override
    public void bindTo(MeterRegistry registry) {
        gauge(registry, "paddock.queue.requests", "Requests waiting for a worker", scheduler::queuedRequests);
        gauge(registry, "paddock.queue.bytes", "Size of the waiting requests' inputs", scheduler::queuedBytes);
        gauge(registry, "paddock.workers", "Workers of the device", scheduler::workers);
        gauge(registry, "paddock.workers.busy", "Workers that are running a model", scheduler::busyWorkers);
    }

    private void gauge(MeterRegistry registry, String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value)
                .description(description)
                .tag("device", scheduler.device())
                .register(registry);
    }
}
