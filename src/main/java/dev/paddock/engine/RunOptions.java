package dev.paddock.engine;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to run a model once. Immutable. */
public final class RunOptions {
    private static final RunOptions DEFAULTS = new RunOptions(List.of(), null);

    private final List<String> outputs;
    private final @Nullable Duration timeout;

    private RunOptions(List<String> outputs, @Nullable Duration timeout) {
        this.outputs = List.copyOf(outputs);
        this.timeout = timeout;
    }

    /** All outputs, with no time limit. */
    public static RunOptions defaults() {
        return DEFAULTS;
    }

    /**
     * The outputs to return, in order. Empty means all of the signature's. The name of an input or parameter followed
     * by {@code @GRAD} asks for its gradient.
     */
    public RunOptions withOutputs(List<String> names) {
        return new RunOptions(names, timeout);
    }

    /** Stops the run with {@code DEADLINE_EXCEEDED} once this much time has passed since it began. */
    public RunOptions withTimeout(Duration limit) {
        return new RunOptions(outputs, limit);
    }

    public List<String> outputs() {
        return outputs;
    }

    public Optional<Duration> timeout() {
        return Optional.ofNullable(timeout);
    }
}
