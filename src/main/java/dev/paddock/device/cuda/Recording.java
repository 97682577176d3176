package dev.paddock.device.cuda;

import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a run put on its stream, and in its pinned memory. As long as the host learnt nothing from the inputs but their
 * shapes, any run with those shapes would queue the same, so it can be captured as a graph.
 */
final class Recording {
    /** A tensor at a byte offset of the pinned memory: one of the run's inputs, or else {@code fixed}. */
    record Upload(int offset, int input, @Nullable Tensor fixed) {}

    /** An output at a byte offset of the pinned memory, unless it is {@code fixed}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Output(
            int offset, DType dtype, int[] shape, @Nullable Tensor fixed) {}

    static final int NO_REPORT = -1;

    private static final int MOST_COMMANDS = 10_000;
    private static final int MOST_FIXED_ELEMENTS = 1 << 18;

    final List<Runnable> commands = new ArrayList<>();
    final List<Upload> uploads = new ArrayList<>();
    final List<Output> outputs = new ArrayList<>();
    /** The refusal of each check that is queued, given the number that the kernel reported with it. */
    final List<LongFunction<PaddockException>> checks = new ArrayList<>();
    /** Where the checks' report lands in the pinned memory. */
    int reportOffset = NO_REPORT;

    private boolean repeatable = true;
    private long fixedElements;

    boolean isRepeatable() {
        return repeatable;
    }

    void spoil() {
        repeatable = false;
        commands.clear();
        uploads.clear();
    }

    void add(Runnable command) {
        if (commands.size() == MOST_COMMANDS) {
            spoil();
        }
        if (repeatable) {
            commands.add(command);
        }
    }

    void add(Upload upload) {
        fixedElements += upload.fixed() == null ? 0 : upload.fixed().size();
        if (fixedElements > MOST_FIXED_ELEMENTS) {
            spoil();
        }
        if (repeatable) {
            uploads.add(upload);
        }
    }

    /** Throws if a check failed. The stream must be idle. */
    void judge(Staging staging) {
        if (reportOffset != NO_REPORT) {
            Tensor report = Tensor.zeros(DType.INT64, 2);
            staging.read(reportOffset, report, 0, report.size());
            if (report.getLong(0) != 0) {
                throw checks.get((int) report.getLong(0) - 1).apply(report.getLong(1));
            }
        }
    }

    /** Does the host's part of a run around {@code device}, which does the rest and waits for it. */
    List<Tensor> repeat(Staging staging, List<Tensor> inputs, Runnable device) {
        for (Upload upload : uploads) {
            Tensor tensor = upload.fixed() != null ? upload.fixed() : inputs.get(upload.input());
            staging.write(upload.offset(), tensor, 0, tensor.size());
        }
        device.run();
        judge(staging);
        List<Tensor> results = new ArrayList<>();
        for (Output output : outputs) {
            Tensor result =
                    output.fixed() != null ? output.fixed().copy() : Tensor.zeros(output.dtype(), output.shape());
            if (output.fixed() == null) {
                staging.read(output.offset(), result, 0, result.size());
            }
            results.add(result);
        }
        return results;
    }
}
