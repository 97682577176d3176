package dev.paddock.kernel;

import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Running;
import dev.paddock.tensor.Tensor;

/** Running totals and extremes. */
final class ScanKernels {
    private static final int ELEMENT_COST = 4;

    /** Work on the elements of one line along the axis. */
    private interface Line {
        void run(int first, int step, int length);
    }

    private ScanKernels() {}

    static void register(Kernels table) {
        table.add(ReduceOps.Scan.class, (op, call) -> {
            Tensor x = call.input(0);
            Tensor out = call.blankOutput();
            eachLine(call, op.axis(), op.reverse(), x.dtype().isFloat() ? floats(op, x, out) : integers(op, x, out));
        });
        table.add(
                ReduceOps.RunningExtreme.class,
                (op, call) -> eachLine(call, op.axis(), false, extremes(op, call.input(0), call.blankOutput())));
    }

    private static void eachLine(Call call, int axis, boolean reverse, Line line) {
        Tensor x = call.input(0);
        int length = x.dim(axis);
        int inner = x.size(axis + 1, x.rank());
        call.parallel(x.size() / length, (long) length * ELEMENT_COST, (from, to) -> {
            for (int i = from; i < to; i++) {
                int first = i / inner * length * inner + i % inner;
                line.run(reverse ? first + (length - 1) * inner : first, reverse ? -inner : inner, length);
            }
        });
    }

    private static Line floats(ReduceOps.Scan op, Tensor x, Tensor out) {
        return (first, step, length) -> {
            double total = switch (op.running()) {
                case SUM -> 0;
                case PROD -> 1;
                case LOG_SUM_EXP -> Double.NEGATIVE_INFINITY;
            };
            for (int i = 0; i < length; i++) {
                int at = first + i * step;
                double next = switch (op.running()) {
                    case SUM -> total + x.getDouble(at);
                    case PROD -> total * x.getDouble(at);
                    case LOG_SUM_EXP -> logAddExp(total, x.getDouble(at));
                };
                out.setDouble(at, op.exclusive() ? total : next);
                total = next;
            }
        };
    }

    private static double logAddExp(double a, double b) {
        double peak = Math.max(a, b);
        return Double.isInfinite(peak) ? peak : peak + Math.log1p(Math.exp(Math.min(a, b) - peak));
    }

    private static Line integers(ReduceOps.Scan op, Tensor x, Tensor out) {
        boolean adds = op.running() == Running.SUM;
        return (first, step, length) -> {
            long total = adds ? 0 : 1;
            for (int i = 0; i < length; i++) {
                int at = first + i * step;
                long next = adds ? total + x.getLong(at) : total * x.getLong(at);
                out.setLong(at, op.exclusive() ? total : next);
                total = next;
            }
        };
    }

    private static Line extremes(ReduceOps.RunningExtreme op, Tensor x, Tensor out) {
        return (first, step, length) -> {
            int best = 0;
            for (int i = 0; i < length; i++) {
                int holder = first + best * step;
                int at = first + i * step;
                boolean holds = ReduceKernels.isNan(x, holder)
                        ? !ReduceKernels.isNan(x, at)
                        : ReduceKernels.beats(x, holder, at, op.largest());
                best = holds ? best : i;
                out.longs()[at] = best;
            }
        };
    }
}
