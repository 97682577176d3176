package dev.paddock.device.cuda;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.StepListener;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A graph whose weights are on a GPU. A run throws {@link DeviceLostException} if that has failed. */
public final class GpuExecutable implements Executable {
    private final Gpu gpu;
    private final Precision precision;
    private final Plan plan;
    private final List<CpuSection> sections;
    private final List<String> cpuOperators;
    private final Weights weights;
    private final AtomicBoolean closed = new AtomicBoolean();

    GpuExecutable(Gpu gpu, Precision precision, Plan plan, Planner planner, Weights weights) {
        this.gpu = gpu;
        this.precision = precision;
        this.plan = plan;
        this.sections = planner.sections();
        this.cpuOperators = planner.cpuOperators();
        this.weights = weights;
    }

    public Gpu gpu() {
        return gpu;
    }

    /** The types of the Paddle operators that run on the CPU, between copies. */
    public List<String> cpuOperators() {
        return cpuOperators;
    }

    @Override
    public List<Tensor> run(List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener) {
        deadline.check();
        return gpu.withLane(deadline, lane -> {
            if (closed.get()) {
                throw new PaddockException(ErrorCode.UNAVAILABLE, "The model has been closed.", "Load it again.");
            }
            if (lane.staging.grow()) {
                lane.replays.clear();
            }
            Replays.Key key = Replays.Key.of(closed, inputs);
            List<Tensor> replayed = listener == null ? lane.replays.run(key, lane.staging, inputs) : null;
            if (replayed != null) {
                return replayed;
            }
            Run run = new Run(gpu, lane, precision, deadline, listener);
            List<Tensor> outputs = run.outputs(plan.run(run, data(inputs)));
            lane.staging.want(run.transfers.bytesNeeded());
            if (listener == null) {
                lane.replays.offer(key, run.recording);
            }
            return outputs;
        });
    }

    private static List<Datum> data(List<Tensor> inputs) {
        List<Datum> data = new ArrayList<>();
        for (Tensor input : inputs) {
            Datum datum = Datum.of(Datum.Kind.VARYING, input);
            datum.input = data.size();
            data.add(datum);
        }
        return data;
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            sections.forEach(CpuSection::close);
            weights.free();
        }
    }
}
