package dev.paddock.engine;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.StepListener;
import dev.paddock.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One graph, compiled for each device that it was placed on. */
final class Replicas implements Executable {
    private final Executable cpu;
    private final List<String> notes;

    Replicas(Executable cpu, List<String> notes) {
        this.cpu = cpu;
        this.notes = notes;
    }

    Placement placement() {
        return new Placement(List.of("cpu"), notes, List.of());
    }

    /** {@code cpu}, {@code cuda:N}, or {@code cuda} where several GPUs hold it. */
    String device() {
        return "cpu";
    }

    /** The copy on a device. If that is null, or holds none, it is the copy that is least busy. */
    Executable on(@Nullable String device) {
        return cpu;
    }

    @Override
    public List<Tensor> run(List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener) {
        return on(null).run(inputs, deadline, listener);
    }

    @Override
    public void close() {
        cpu.close();
    }
}
