package dev.paddock.kernel;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.ShapeOps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Kernels that look along axes. Most first bring those axes to the end, to work on contiguous rows. */
final class ReduceKernels {
    private ReduceKernels() {}

    static void register(Kernels table) {
        table.add(ReduceOps.Reduce.class, ReduceKernels::reduce);
        table.add(ReduceOps.ArgExtreme.class, ReduceKernels::argExtreme);
        table.add(ReduceOps.Softmax.class, ReduceKernels::softmax);
        table.add(ReduceOps.Standardize.class, ReduceKernels::standardize);
    }

    /** The tensor with the axes moved to the end, in order. */
    static Tensor toEnd(Call call, Tensor x, List<Integer> axes) {
        List<Integer> order = IntStream.range(0, x.rank()).boxed().collect(Collectors.toCollection(ArrayList::new));
        order.removeAll(axes);
        order.addAll(axes);
        return call.run(new ShapeOps.Transpose(order), x);
    }

    /** Undoes {@link #toEnd} for one axis. */
    static Tensor fromEnd(Call call, Tensor x, int axis) {
        List<Integer> order = IntStream.range(0, x.rank() - 1).boxed().collect(Collectors.toCollection(ArrayList::new));
        order.add(axis, x.rank() - 1);
        return call.run(new ShapeOps.Transpose(order), x);
    }

    private static void reduce(ReduceOps.Reduce op, Call call) {
        Tensor x = toEnd(call, call.input(0), op.axes());
        Tensor out = call.blankOutput();
        int length = x.size() / out.size();
        Reduction kind = op.reduction();
        boolean extreme = kind == Reduction.MAX || kind == Reduction.MIN;
        OperandException.require(
                length > 0 || !extreme || x.dtype() == DType.BOOL, "an empty axis has no largest or smallest element");
        OperandException.require(
                length > 0 || kind != Reduction.MEAN || x.dtype().isFloat(), "an empty axis of integers has no mean");
        call.parallel(out.size(), length + 4L, (from, to) -> {
            for (int row = from; row < to; row++) {
                if (x.dtype().isFloat()) {
                    out.setDouble(row, reduceFloats(kind, x, row * length, length));
                } else {
                    out.setLong(row, reduceIntegers(kind, x, row * length, length));
                }
            }
        });
    }

    private static double reduceFloats(Reduction kind, Tensor x, int from, int length) {
        double result = switch (kind) {
            case SUM, MEAN -> 0;
            case PROD -> 1;
            case MAX -> Double.NEGATIVE_INFINITY;
            case MIN -> Double.POSITIVE_INFINITY;
        };
        for (int i = from; i < from + length; i++) {
            double element = x.getDouble(i);
            result = switch (kind) {
                case SUM, MEAN -> result + element;
                case PROD -> result * element;
                case MAX -> Math.max(result, element);
                case MIN -> Math.min(result, element);
            };
        }
        return kind == Reduction.MEAN ? result / length : result;
    }

    private static long reduceIntegers(Reduction kind, Tensor x, int from, int length) {
        long result = length > 0 ? x.getLong(from) : kind == Reduction.PROD || kind == Reduction.MIN ? 1 : 0;
        for (int i = from + 1; i < from + length; i++) {
            long element = x.getLong(i);
            result = switch (kind) {
                case SUM, MEAN -> result + element;
                case PROD -> result * element;
                case MAX -> Math.max(result, element);
                case MIN -> Math.min(result, element);
            };
        }
        return kind == Reduction.MEAN ? result / length : result;
    }

    /** Reads in place with a stride, since neighbouring lines share their cache lines. */
    private static void argExtreme(ReduceOps.ArgExtreme op, Call call) {
        Tensor x = call.input(0);
        Tensor out = call.blankOutput();
        int length = x.dim(op.axis());
        int inner = x.size(op.axis() + 1, x.rank());
        call.parallel(out.size(), length + 4L, (from, to) -> {
            for (int line = from; line < to; line++) {
                int first = line / inner * length * inner + line % inner;
                out.longs()[line] = x.array() instanceof float[] floats
                        ? argMax(floats, op.largest() ? 1 : -1, first, inner, length)
                        : argExtreme(x, op.largest(), first, inner, length);
            }
        });
    }

    private static int argMax(float[] x, float sign, int first, int step, int length) {
        float peak = Float.NEGATIVE_INFINITY;
        int best = 0;
        for (int i = 0; i < length; i++) {
            float element = sign * x[first + i * step];
            if (element > peak) {
                peak = element;
                best = i;
            }
        }
        return best;
    }

    private static int argExtreme(Tensor x, boolean largest, int first, int step, int length) {
        int best = 0;
        for (int i = 1; i < length; i++) {
            int challenger = first + i * step;
            int holder = first + best * step;
            best = beats(x, challenger, holder, largest) || (isNan(x, holder) && !isNan(x, challenger)) ? i : best;
        }
        return best;
    }

    static boolean beats(Tensor x, int challenger, int holder, boolean largest) {
        int high = largest ? challenger : holder;
        int low = largest ? holder : challenger;
        return x.dtype().isFloat() ? x.getDouble(high) > x.getDouble(low) : x.getLong(high) > x.getLong(low);
    }

    static boolean isNan(Tensor x, int index) {
        return x.dtype().isFloat() && Double.isNaN(x.getDouble(index));
    }

    private static void softmax(ReduceOps.Softmax op, Call call) {
        Tensor x = toEnd(call, call.input(0), List.of(op.axis()));
        Tensor rows = mapRows(call, x, x.dim(-1), row -> {
            double peak = Double.NEGATIVE_INFINITY;
            for (double element : row) {
                peak = Math.max(peak, element);
            }
            double sum = 0;
            for (int i = 0; i < row.length; i++) {
                row[i] = Math.exp(row[i] - peak);
                sum += row[i];
            }
            for (int i = 0; i < row.length; i++) {
                row[i] /= sum;
            }
        });
        call.setOutput(0, fromEnd(call, rows, op.axis()));
    }

    private static void standardize(ReduceOps.Standardize op, Call call) {
        Tensor x = call.input(0);
        call.setOutput(0, mapRows(call, x, x.size(op.firstAxis(), x.rank()), row -> {
            double sum = 0;
            for (double element : row) {
                sum += element;
            }
            double mean = sum / row.length;
            double squares = 0;
            for (double element : row) {
                squares += (element - mean) * (element - mean);
            }
            double factor = 1 / Math.sqrt(squares / row.length + op.epsilon());
            for (int i = 0; i < row.length; i++) {
                row[i] = (row[i] - mean) * factor;
            }
        }));
    }

    private static Tensor mapRows(Call call, Tensor x, int length, Consumer<double[]> change) {
        Tensor out = call.blank(x.dtype(), x.shape());
        call.parallel(x.size() / length, 16L * length, (from, to) -> {
            double[] row = new double[length];
            for (int at = from * length; at < to * length; at += length) {
                Elements.read(x, at, row, length);
                change.accept(row);
                Elements.write(row, out, at, length);
            }
        });
        return out;
    }
}
