package dev.paddock.device.cuda;

import dev.paddock.device.Deadline;
import dev.paddock.device.StepListener;
import dev.paddock.graph.OperandException;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import jcuda.driver.CUfunction;
import org.jspecify.annotations.Nullable;

/** One run on one lane. It queues work without waiting, until the host needs a value from the device. */
final class Run {
    private static final int MOST_BLOCKS = 1 << 16;
    private static final int MOST_OPEN_CHECKS = 4096;

    final Gpu gpu;
    final Lane lane;
    final Precision precision;
    final Deadline deadline;
    final Recording recording = new Recording();
    final Transfers transfers;

    private final List<Datum> temporaries = new ArrayList<>();
    private final @Nullable StepListener listener;
    private long lastStepEnd = System.nanoTime();
    private @Nullable Datum report;

    Run(Gpu gpu, Lane lane, Precision precision, Deadline deadline, @Nullable StepListener listener) {
        this.listener = listener;
        this.gpu = gpu;
        this.lane = lane;
        this.precision = precision;
        this.deadline = deadline;
        this.transfers = new Transfers(lane, recording);
    }

    // Memory. A value lives until the end of the step that made it, and then for as long as something holds it.

    Datum allocate(Storage storage, int... shape) {
        Datum datum = new Datum(Datum.Kind.VARYING, storage.dtype, shape);
        return temporary(datum.place(take((long) datum.size * storage.bytes), storage));
    }

    private BlockPool.Block take(long bytes) {
        BlockPool.Block block = lane.pool.take(bytes);
        if (block == null) {
            gpu.trimIdleLanes();
            block = lane.pool.take(bytes);
        }
        if (block == null) {
            recording.spoil();
            lane.stream.synchronize();
            lane.trim();
            block = lane.pool.take(bytes);
        }
        if (block == null) {
            throw CudaException.full(bytes);
        }
        return block;
    }

    private Datum temporary(Datum datum) {
        temporaries.add(retain(datum));
        return datum;
    }

    /** The same elements in another shape, wherever they are. */
    Datum view(Datum source, int[] shape) {
        Datum view = new Datum(
                source.kind == Datum.Kind.CONSTANT ? Datum.Kind.FROM_SHAPES : source.kind, source.dtype, shape);
        view.input = source.input;
        view.host = source.host == null ? null : source.host.reshape(shape);
        if (source.block != null) {
            lane.pool.retain(source.block);
            view.place(source.block, source.storage());
        }
        return temporary(view);
    }

    Datum retain(Datum datum) {
        if (datum.kind != Datum.Kind.CONSTANT) {
            datum.holders++;
        }
        return datum;
    }

    void release(Datum datum) {
        if (datum.kind != Datum.Kind.CONSTANT && --datum.holders == 0 && datum.block != null) {
            lane.pool.release(datum.block);
            datum.block = null;
        }
    }

    /** Takes over a hold on each, until the end of the step. */
    List<Datum> adopt(List<Datum> held) {
        temporaries.addAll(held);
        return held;
    }

    /** A run that is timed waits here for the device. */
    void endStep(List<Origin> origins) {
        temporaries.forEach(this::release);
        temporaries.clear();
        if (recording.checks.size() > MOST_OPEN_CHECKS || listener != null) {
            settle();
        }
        if (listener != null) {
            listener.ran(origins, System.nanoTime() - lastStepEnd);
            lastStepEnd = System.nanoTime();
        }
    }

    // Moving values.

    /** A table for a kernel, which depends on shapes alone. */
    Datum table(Tensor tensor) {
        return device(temporary(Datum.of(Datum.Kind.FROM_SHAPES, tensor)));
    }

    /** The value, or a copy, with an address. It must have a holder, and elements. */
    Datum device(Datum datum) {
        if (datum.block != null) {
            return datum;
        }
        Tensor tensor = Objects.requireNonNull(datum.host);
        if (datum.kind == Datum.Kind.CONSTANT) {
            return table(tensor);
        }
        Storage storage = Storage.of(datum.dtype);
        datum.place(take((long) datum.size * storage.bytes), storage);
        int offset = transfers.upload(tensor, datum.address());
        recording.add(new Recording.Upload(offset, datum.input, datum.input == Datum.NO_INPUT ? tensor : null));
        return datum;
    }

    /** The elements, which nobody may change. This waits for the device if only that has them. */
    Tensor host(Datum datum) {
        if (!datum.isConstant()) {
            recording.spoil();
        }
        if (datum.host != null) {
            return datum.host;
        }
        if (datum.recipe != null) {
            return datum.recipe.tensor();
        }
        Tensor tensor = Tensor.zeros(datum.dtype, datum.shape);
        transfers.download(full(datum).address(), tensor);
        settle();
        datum.host = tensor;
        return tensor;
    }

    private Datum full(Datum datum) {
        return Copies.convert(this, datum, Storage.of(datum.dtype));
    }

    /** Waits for the device, and throws the first refusal that a kernel has reported. */
    void settle() {
        recording.spoil();
        finish();
        recording.checks.clear();
    }

    private void finish() {
        if (report != null) {
            recording.reportOffset = transfers.download(report.address(), Tensor.zeros(DType.INT64, report.shape));
        }
        transfers.finish();
        recording.judge(lane.staging);
    }

    /** Ends the run, and gives tensors that belong to the caller. */
    List<Tensor> outputs(List<Datum> results) {
        List<Tensor> outputs = new ArrayList<>();
        for (Datum result : results) {
            if (result.host != null || result.block == null) {
                Tensor tensor = host(result);
                outputs.add(tensor.copy());
                recording.outputs.add(new Recording.Output(0, result.dtype, result.shape, tensor));
            } else {
                Tensor tensor = Tensor.zeros(result.dtype, result.shape);
                int offset = transfers.download(full(result).address(), tensor);
                outputs.add(tensor);
                recording.outputs.add(new Recording.Output(offset, result.dtype, result.shape, null));
            }
        }
        finish();
        return outputs;
    }

    // Kernels.

    /** The two arguments of a kernel's {@code Check}. {@code complaint} takes the number that the kernel gives. */
    long[] check(Origin origin, LongFunction<OperandException> complaint) {
        if (report == null) {
            report = retain(table(Tensor.zeros(DType.INT64, 2)));
        }
        recording.checks.add(detail -> complaint.apply(detail).at(origin));
        return new long[] {report.address(), recording.checks.size()};
    }

    /** Enough blocks for a kernel whose threads loop over {@code count} items. */
    static int blocksFor(long count) {
        return (int) Math.min(MOST_BLOCKS, (count + CommandStream.BLOCK - 1) / CommandStream.BLOCK);
    }

    void launch(String template, String preamble, int blocks, long[] arguments) {
        CUfunction function = gpu.kernel(new KernelSource(template, preamble, arguments.length));
        CommandStream stream = lane.stream;
        transfers.issue(() -> stream.launch(function, blocks, arguments));
    }
}
