package dev.paddock.metrics;

import dev.paddock.engine.Device;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.scheduler.DeviceScheduler;
import dev.paddock.scheduler.MemoryBudget;
import dev.paddock.scheduler.Scheduler;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The meters of devices and of the whole server. They cost nothing until they are read. */
public record ServerMeters(Supplier<List<Device>> devices, Scheduler scheduler, ModelRegistry models)
        implements MeterBinder {
    private static final List<String> STATES = List.of("ready", "idle", "loading", "unloaded", "failed");

    @Override
    public void bindTo(MeterRegistry registry) {
        scheduler.devices().forEach(device -> bind(registry, device));
        MemoryBudget memory = scheduler.memory();
        Gauges server = new Gauges(registry, Tags.empty());
        server.add("paddock.request.memory.bytes", "Held by requests' inputs and outputs", memory::used);
        server.add("paddock.request.memory.limit.bytes", "What requests may hold together", memory::capacity);
        for (String state : STATES) {
            new Gauges(registry, Tags.of("state", state))
                    .add("paddock.versions", "Stored versions, by state", () -> versionsThatAre(state));
        }
    }

    private void bind(MeterRegistry registry, DeviceScheduler device) {
        String name = device.device();
        Gauges gauges = new Gauges(registry, Tags.of("device", name));
        gauges.add("paddock.queue.requests", "Requests waiting for a worker", device::queuedRequests);
        gauges.add("paddock.queue.bytes", "Size of the waiting requests' inputs", device::queuedBytes);
        gauges.add("paddock.workers", "Workers of the device", device::workers);
        gauges.add("paddock.workers.busy", "Workers that are running a model", device::busyWorkers);
        gauges.add("paddock.device.up", "1 until the device fails", () -> read(name, now -> now.isAvailable() ? 1 : 0));
        gauges.add("paddock.device.memory.bytes", "Memory in use", () -> read(name, Device::usedMemoryBytes));
        gauges.add(
                "paddock.device.memory.limit.bytes", "Memory that may be used", () -> read(name, Device::memoryBytes));
        gauges.add("paddock.models.memory.bytes", "Held by loaded versions", () -> models.bytesOn(name));
        gauges.add(
                "paddock.models.memory.limit.bytes", "Past it idle versions are unloaded", () -> models.budgetOf(name));
        FunctionCounter.builder("paddock.device.busy", device, each -> (double) each.busyNanos() / 1e9)
                .description("Time spent running models, summed over the device's workers")
                .baseUnit("seconds")
                .tag("device", name)
                .register(registry);
    }

    private long read(String device, ToLongFunction<Device> figure) {
        return devices.get().stream()
                .filter(each -> each.name().equals(device))
                .mapToLong(figure)
                .sum();
    }

    private long versionsThatAre(String state) {
        return models.models().stream()
                .flatMap(model -> model.versions().stream())
                .filter(version -> version.state().word().equals(state))
                .count();
    }

    private record Gauges(MeterRegistry registry, Tags tags) {
        void add(String name, String description, Supplier<Number> value) {
            Gauge.builder(name, value).description(description).tags(tags).register(registry);
        }
    }
}
