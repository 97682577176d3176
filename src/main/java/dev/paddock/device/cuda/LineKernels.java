package dev.paddock.device.cuda;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operators that look along an axis. The order of each sum depends on the line alone. */
final class LineKernels {
    private static final int ELEMENTS_PER_LANE = 8;
    /** Threads that read a line with a stride leave room in their block for 8 lines, which fill a memory sector. */
    private static final int MOST_STRIDED_LANES = CommandStream.BLOCK / 8;

    /** A tensor as [outer, length, inner]. */
    private record Lines(Datum x, int length, int inner) {
        static Lines of(Datum x, int fromAxis, int toAxis) {
            return new Lines(x, x.size(fromAxis, toAxis), x.size(toAxis, x.shape.length));
        }

        int count() {
            return x.size / length;
        }

        int lanes() {
            return Math.min(
                    Integer.highestOneBit(Math.max(1, length / ELEMENTS_PER_LANE)),
                    inner == 1 ? CommandStream.BLOCK : MOST_STRIDED_LANES);
        }

        Launch launch(Job job, String template) {
            return new Launch(job.run(), template)
                    .operand("X", x)
                    .define("WIDE", x.storage().wideType())
                    .pass(count(), length, inner, lanes());
        }

        Datum finish(Job job, Launch launch, Storage storage) {
            Datum out = job.allocate(storage);
            launch.chain(job.tail().into(job.run(), out))
                    .start(-Math.floorDiv(-count(), CommandStream.BLOCK / lanes()));
            return out;
        }
    }

    private LineKernels() {}

    static Datum reduce(ReduceOps.Reduce op, Job job) {
        Lines lines = together(job.run(), job.input(0), op.axes());
        DType dtype = lines.x().dtype;
        Reduction kind = op.reduction();
        Launch launch = lines.launch(job, "reduce")
                .define(
                        "START",
                        switch (kind) {
                            case SUM, MEAN -> "0";
                            case PROD -> "1";
                            case MAX, MIN -> worst(dtype, kind == Reduction.MAX);
                        })
                .define(
                        "COMBINE",
                        switch (kind) {
                            case SUM, MEAN -> "plus";
                            case PROD -> "times";
                            case MAX -> "larger";
                            case MIN -> "smaller";
                        })
                .define("MEAN", kind == Reduction.MEAN);
        return lines.finish(job, launch, Storage.of(dtype));
    }

    private static Lines together(Run run, Datum x, List<Integer> axes) {
        if (axes.isEmpty()) {
            return Lines.of(x, 0, 0);
        }
        int end = axes.get(axes.size() - 1) + 1;
        if (end - axes.get(0) == axes.size()) {
            return Lines.of(x, axes.get(0), end);
        }
        int rank = x.shape.length;
        List<Integer> order = Stream.concat(
                        IntStream.range(0, rank).boxed().filter(axis -> !axes.contains(axis)), axes.stream())
                .toList();
        return Lines.of(Copies.transpose(run, x, order, x.storage()), rank - axes.size(), rank);
    }

    private static String worst(DType dtype, boolean seekingLargest) {
        return dtype.isFloat() ? (seekingLargest ? "-INF" : "INF") : seekingLargest ? "(-MOST_I64 - 1)" : "MOST_I64";
    }

    static Datum argExtreme(ReduceOps.ArgExtreme op, Job job) {
        Lines lines = Lines.of(job.input(0), op.axis(), op.axis() + 1);
        Launch launch = lines.launch(job, "extreme")
                .define("START", worst(lines.x().dtype, op.largest()))
                .define("BEATS", op.largest() ? ">" : "<");
        return lines.finish(job, launch, Storage.INT64);
    }

    static Datum softmax(ReduceOps.Softmax op, Job job) {
        Lines lines = Lines.of(job.input(0), op.axis(), op.axis() + 1);
        return lines.finish(job, lines.launch(job, "softmax"), Storage.FLOAT);
    }

    static Datum standardize(ReduceOps.Standardize op, Job job) {
        Lines lines = Lines.of(job.input(0), op.firstAxis(), job.input(0).shape.length);
        return lines.finish(
                job, lines.launch(job, "standardize").pass(Double.doubleToRawLongBits(op.epsilon())), Storage.FLOAT);
    }

    static Datum scan(ReduceOps.Scan op, Job job) {
        Lines lines = Lines.of(job.input(0), op.axis(), op.axis() + 1);
        Datum x = lines.x();
        Datum out = job.allocate(Storage.of(x.dtype));
        boolean adds = op.running() == ReduceOps.Running.SUM;
        new Launch(job.run(), "scan")
                .operand("X", x)
                .define("WIDE", x.storage().wideType())
                .define("TOTAL", x.dtype.isFloat() ? "double" : "i64")
                .define("START", adds ? 0 : 1)
                .define("COMBINE", adds ? "plus" : "times")
                .pass(lines.count(), lines.length(), lines.inner(), op.exclusive() ? 1 : 0, op.reverse() ? 1 : 0)
                .chain(job.tail().into(job.run(), out))
                .start(Run.blocksFor(lines.count()));
        return out;
    }
}
