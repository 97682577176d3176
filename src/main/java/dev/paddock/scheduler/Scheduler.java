package dev.paddock.scheduler;

import dev.paddock.engine.Device;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The queues of all devices, and the memory that requests share. A job goes to the least loaded of its model's devices. */
public final class Scheduler implements AutoCloseable {
    private final Map<String, DeviceScheduler> devices = new LinkedHashMap<>();
    private final DeviceScheduler first;
    private final MemoryBudget memory;

    public Scheduler(List<DeviceScheduler> devices, MemoryBudget memory) {
        devices.forEach(device -> this.devices.put(device.device(), device));
        this.first = devices.get(0);
        this.memory = memory;
    }

    /** Has workers for each of the devices that is available. */
    public static Scheduler start(List<Device> devices, QueueLimits limits) {
        return new Scheduler(
                devices.stream()
                        .filter(Device::isAvailable)
                        .map(device -> DeviceScheduler.start(device.name(), device.workers(), limits))
                        .toList(),
                MemoryBudget.ofHeap());
    }

    public List<DeviceScheduler> devices() {
        return List.copyOf(devices.values());
    }

    /** The first device stands in for one that has no workers. */
    public DeviceScheduler device(String name) {
        return devices.getOrDefault(name, first);
    }

    public MemoryBudget memory() {
        return memory;
    }

    public QueueLimits limits() {
        return first.limits();
    }

    /** Lets a caller shed a request before it pays for decoding it. */
    public void refuseIfFull(Model model) {
        place(model).refuseIfFull(model);
    }

    /**
     * Waits for a job's answer, no longer than its deadline.
     *
     * @throws PaddockException at once if the inputs are wrong or the queue is full
     */
    public List<NamedTensor> run(Job job) {
        DeviceScheduler device = place(job.model());
        return device.run(job.on(device.device()), memory);
    }

    /** Refuses as {@link #run} does, but does not wait. What depends on the answer runs on a worker. */
    public CompletableFuture<List<NamedTensor>> submit(Job job) {
        DeviceScheduler device = place(job.model());
        return device.submit(job.on(device.device()), memory);
    }

    public boolean isIdle() {
        return devices.values().stream().allMatch(device -> device.load() == 0);
    }

    /** A model that no device holds any more goes to the first, where its run is refused. */
    private DeviceScheduler place(Model model) {
        if (devices.size() == 1) {
            return first;
        }
        return model.placement().devices().stream()
                .map(this::device)
                .min(Comparator.comparingDouble(DeviceScheduler::load))
                .orElse(first);
    }

    @Override
    public void close() {
        devices.values().forEach(DeviceScheduler::close);
    }
}
