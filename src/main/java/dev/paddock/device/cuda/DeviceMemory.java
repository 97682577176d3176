package dev.paddock.device.cuda;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** All that is allocated on one device, under its budget. */
final class DeviceMemory {
    private final Driver driver;
    private final long budget;
    private final Map<Long, Long> sizes = new HashMap<>();
    private final AtomicLong used = new AtomicLong();

    DeviceMemory(Driver driver, long budget) {
        this.driver = driver;
        this.budget = budget;
    }

    long budget() {
        return budget;
    }

    long used() {
        return used.get();
    }

    /** An address, or 0 if the budget or the device has no room. */
    synchronized long allocate(long bytes) {
        long address = used.get() + bytes > budget ? 0 : driver.allocate(bytes);
        if (address != 0) {
            sizes.put(address, bytes);
            used.addAndGet(bytes);
        }
        return address;
    }

    /** Nothing that is queued on a stream may still use it. */
    synchronized void free(long address) {
        Long bytes = sizes.remove(address);
        if (bytes != null) {
            driver.free(address);
            used.addAndGet(-bytes);
        }
    }

    synchronized void freeAll() {
        List.copyOf(sizes.keySet()).forEach(this::free);
    }
}
