package dev.paddock.engine;

import org.jspecify.annotations.Nullable;

/**
 * A device as it is at one moment.
 *
 * @param name {@code cpu} or {@code cuda:N}. A machine with no usable GPU lists {@code cuda}, with the reason.
 * @param description what it is, such as {@code NVIDIA A10G}
 * @param workers how many runs it takes at once
 * @param memoryBytes how much of its memory models and runs may take
 * @param problem why it cannot be used, in whole sentences; null if it can
 */
public record Device(
        String name,
        String description,
        int workers,
        long memoryBytes,
        long usedMemoryBytes,
        @Nullable String problem) {
    public boolean isAvailable() {
        return problem == null;
    }
}
