package dev.paddock.engine;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.StepListener;
import dev.paddock.device.cuda.DeviceLostException;
import dev.paddock.device.cuda.Gpu;
import dev.paddock.device.cuda.GpuExecutable;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One graph, compiled for each device that it was placed on. It leaves a GPU that fails. */
final class Replicas implements Executable {
    private record Copy(GpuExecutable executable, AtomicInteger running) {
        Gpu gpu() {
            return executable.gpu();
        }
    }

    private final List<Copy> copies;
    private final List<String> notes;
    /** Compiles for the CPU; null if the model may not run there. */
    private final @Nullable Supplier<Executable> fallback;

    private volatile @Nullable Executable cpu;

    Replicas(Executable cpu, List<String> notes) {
        this(List.of(), () -> cpu, notes);
        this.cpu = cpu;
    }

    Replicas(List<GpuExecutable> onGpus, @Nullable Supplier<Executable> fallback, List<String> notes) {
        this.copies =
                onGpus.stream().map(copy -> new Copy(copy, new AtomicInteger())).toList();
        this.fallback = fallback;
        this.notes = List.copyOf(notes);
    }

    private List<Copy> working() {
        return copies.stream().filter(copy -> copy.gpu().problem() == null).toList();
    }

    private Stream<String> problems() {
        return copies.stream().map(copy -> copy.gpu().problem()).filter(Objects::nonNull);
    }

    Placement placement() {
        List<Copy> working = working();
        List<String> told = Stream.concat(notes.stream(), problems()).toList();
        return working.isEmpty()
                ? new Placement(fallback == null ? List.of() : List.of("cpu"), told, List.of())
                : new Placement(
                        working.stream().map(copy -> copy.gpu().name()).toList(),
                        told,
                        working.get(0).executable().cpuOperators());
    }

    /** {@code cpu}, {@code cuda:N}, or {@code cuda} where several GPUs hold it, or none that works. */
    String device() {
        List<String> devices = placement().devices();
        return devices.size() == 1 ? devices.get(0) : "cuda";
    }

    /** The copy on a device. If that is null, or holds none, it is the copy that is least busy. */
    Executable on(@Nullable String device) {
        return copies.isEmpty() ? onCpu() : (inputs, deadline, listener) -> run(device, inputs, deadline, listener);
    }

    @Override
    public List<Tensor> run(List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener) {
        return run(null, inputs, deadline, listener);
    }

    private List<Tensor> run(
            @Nullable String device, List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener) {
        Optional<Copy> chosen = working().stream()
                .min(Comparator.comparingInt(copy ->
                        copy.gpu().name().equals(device) ? -1 : copy.running().get()));
        if (chosen.isEmpty()) {
            return onCpu().run(inputs, deadline, listener);
        }
        Copy copy = chosen.get();
        copy.running().incrementAndGet();
        try {
            return copy.executable().run(inputs, deadline, listener);
        } catch (DeviceLostException lost) {
            return run(null, inputs, deadline, listener);
        } finally {
            copy.running().decrementAndGet();
        }
    }

    private Executable onCpu() {
        Executable known = cpu;
        return known != null ? known : moveToCpu();
    }

    private synchronized Executable moveToCpu() {
        if (fallback == null) {
            throw new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "The model has no GPU left to run on. " + problems().collect(Collectors.joining(" ")),
                    "Restart, or set its 'device' to 'auto' or 'cpu'.");
        }
        if (cpu == null) {
            cpu = fallback.get();
        }
        return cpu;
    }

    @Override
    public synchronized void close() {
        copies.forEach(copy -> copy.executable().close());
        if (cpu != null) {
            cpu.close();
        }
    }
}
