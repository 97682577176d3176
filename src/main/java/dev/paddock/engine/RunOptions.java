package dev.paddock.engine;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to run a model once. Immutable. */
public final class RunOptions {
    private static final RunOptions DEFAULTS = new RunOptions(List.of(), null, null, null, null);

    private final List<String> outputs;
    private final @Nullable Duration timeout;
    private final @Nullable Consumer<Profile> profileReceiver;
    private final @Nullable String device;
    private final @Nullable Consumer<List<NamedTensor>> borrower;

    private RunOptions(
            List<String> outputs,
            @Nullable Duration timeout,
            @Nullable Consumer<Profile> profileReceiver,
            @Nullable String device,
            @Nullable Consumer<List<NamedTensor>> borrower) {
        this.device = device;
        this.borrower = borrower;
        this.outputs = List.copyOf(outputs);
        this.timeout = timeout;
        this.profileReceiver = profileReceiver;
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
        return new RunOptions(names, timeout, profileReceiver, device, borrower);
    }

    /** Stops the run with {@code DEADLINE_EXCEEDED} once this much time has passed since it began. */
    public RunOptions withTimeout(Duration limit) {
        return new RunOptions(outputs, limit, profileReceiver, device, borrower);
    }

    /** Times each operator, and hands the result to {@code receiver} before a successful run returns. */
    public RunOptions withProfile(Consumer<Profile> receiver) {
        return new RunOptions(outputs, timeout, receiver, device, borrower);
    }

    /** Chooses among the devices of the model's {@link Placement}. Otherwise the least busy one runs it. */
    public RunOptions withDevice(String name) {
        return new RunOptions(outputs, timeout, profileReceiver, name, borrower);
    }

    /**
     * Lends the outputs to {@code reader}, and the run then returns none. That spares large ones a copy. The reader must
     * neither change their arrays nor keep them, and those may be longer than the tensors. It runs on the run's thread,
     * and what it throws fails the run, or the whole batch if runs were merged.
     */
    public RunOptions withOutputsLentTo(Consumer<List<NamedTensor>> reader) {
        return new RunOptions(outputs, timeout, profileReceiver, device, Objects.requireNonNull(reader));
    }

    boolean lendsOutputs() {
        return borrower != null;
    }

    /** What a run with these results returns. */
    List<NamedTensor> deliver(List<NamedTensor> results) {
        if (borrower == null) {
            return results;
        }
        borrower.accept(results);
        return List.of();
    }

    @Nullable
    String device() {
        return device;
    }

    public List<String> outputs() {
        return outputs;
    }

    public Optional<Duration> timeout() {
        return Optional.ofNullable(timeout);
    }

    @Nullable
    Consumer<Profile> profileReceiver() {
        return profileReceiver;
    }
}
