package dev.paddock.inference;

import java.time.Duration;
import java.util.function.ToLongFunction;

/**
 * Bounds on loading.
 *
 * @param budget the bytes that loaded versions may hold on a device, by its name, before idle ones are unloaded
 * @param patience how long a request waits for its version to load
 * @param waiters how many requests may wait so at once, since each holds a thread
 */
public record LoadLimits(ToLongFunction<String> budget, Duration patience, int waiters) {
    public static final LoadLimits GENEROUS = new LoadLimits(device -> Long.MAX_VALUE, Duration.ofMinutes(5), 256);
}
