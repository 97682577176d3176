package dev.paddock.kernel;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Transposing;
import dev.paddock.graph.Window;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** Matrix products and convolutions. Sums are kept in doubles, or in longs for integers. */
final class LinearKernels {
    private LinearKernels() {}

    static void register(Kernels table) {
        table.add(NetworkOps.MatMul.class, LinearKernels::matMul);
        table.add(NetworkOps.Conv.class, (op, call) -> convolve(call, op.window(), op.groups(), false));
        table.add(NetworkOps.ConvTranspose.class, (op, call) -> convolve(call, op.window(), op.groups(), true));
        table.add(Transposing.class, LinearKernels::transposing);
    }

    private static void transposing(Transposing op, Call call) {
        Tensor[] operands = call.inputs().toArray(new Tensor[0]);
        operands[0] = transposed(call, operands[0], op.first());
        operands[1] = transposed(call, operands[1], op.second());
        call.setOutput(0, transposed(call, call.run(op.op(), operands), op.result()));
    }

    private static Tensor transposed(Call call, Tensor tensor, List<Integer> order) {
        return order.isEmpty() ? tensor : call.run(new ShapeOps.Transpose(order), tensor);
    }

    private static void matMul(NetworkOps.MatMul op, Call call) {
        Tensor a = MatrixBatch.oriented(call, call.input(0), op.transposeA());
        Tensor b = MatrixBatch.oriented(call, call.input(1), op.transposeB());
        Tensor out = call.blankOutput();
        int height = out.dim(-2);
        int width = out.dim(-1);
        int depth = a.dim(-1);
        double[] bias = bias(call, width);
        call.parallel(out.size() / width, (long) width * depth, (from, to) -> {
            double[] sums = new double[width];
            double[] line = new double[width];
            long[] wholeSums = new long[width];
            for (int row = from; row < to; row++) {
                int left = MatrixBatch.offset(a, out, row / height) + row % height * depth;
                int right = MatrixBatch.offset(b, out, row / height);
                if (out.dtype().isFloat()) {
                    System.arraycopy(bias, 0, sums, 0, width);
                    for (int k = 0; k < depth; k++) {
                        Elements.read(b, right + k * width, line, width);
                        addMultiple(sums, 0, a.getDouble(left + k), line, 0, width);
                    }
                    Elements.write(sums, out, row * width, width);
                } else {
                    Arrays.fill(wholeSums, 0);
                    for (int k = 0; k < depth; k++) {
                        long factor = a.getLong(left + k);
                        for (int column = 0; column < width; column++) {
                            wholeSums[column] += factor * b.getLong(right + k * width + column);
                        }
                    }
                    Elements.write(wholeSums, out, row * width, width);
                }
            }
        });
    }

    private static double[] bias(Call call, int width) {
        return call.inputs().size() > 2 ? call.doubles(call.input(2)) : new double[width];
    }

    private static void addMultiple(double[] sums, int at, double factor, double[] line, int from, int count) {
        for (int i = 0; i < count; i++) {
            sums[at + i] += factor * line[from + i];
        }
    }

    private static void convolve(Call call, Window window, int groups, boolean transposed) {
        Tensor x = call.input(0);
        Tensor filter = call.input(1);
        Tensor out = call.blankOutput();
        Sliding[] axes = Sliding.of(window, x.shape(), out.shape(), axis -> filter.dim(axis + 2));
        int channels = x.dim(-1);
        int width = out.dim(-1);
        int groupIn = channels / groups;
        int groupOut = width / groups;
        int taps = filter.size(2, filter.rank());
        // As [tap, group, input channel, output channel].
        Tensor grouped = filter.reshape(groups, filter.dim(0) / groups, filter.dim(1), taps);
        double[] weights = call.doubles(
                call.run(new ShapeOps.Transpose(transposed ? List.of(3, 0, 1, 2) : List.of(3, 0, 2, 1)), grouped));
        double[] bias = bias(call, width);
        call.parallel(out.size() / width, filter.size(), (from, to) -> {
            double[] sums = new double[width];
            for (int pixel = from; pixel < to; pixel++) {
                System.arraycopy(bias, 0, sums, 0, width);
                for (int tap = 0; tap < taps; tap++) {
                    int source = sourcePixel(axes, pixel, tap, transposed);
                    for (int channel = 0; source >= 0 && channel < channels; channel++) {
                        double value = x.getDouble(source * channels + channel);
                        addMultiple(
                                sums,
                                channel / groupIn * groupOut,
                                value,
                                weights,
                                (tap * channels + channel) * groupOut,
                                groupOut);
                    }
                }
                Elements.write(sums, out, pixel * width, width);
            }
        });
    }

    /** The input pixel that a tap joins to an output pixel, both counted over the batch; -1 for none. */
    private static int sourcePixel(Sliding[] axes, int pixel, int tap, boolean transposed) {
        int source = 0;
        int stride = 1;
        int outputs = pixel;
        int taps = tap;
        for (int axis = axes.length - 1; axis >= 0; axis--) {
            Sliding along = axes[axis];
            int position = transposed
                    ? along.transposedSource(outputs % along.out(), taps % along.taps())
                    : along.source(outputs % along.out(), taps % along.taps());
            if (position < 0) {
                return -1;
            }
            source += position * stride;
            stride *= along.in();
            outputs /= along.out();
            taps /= along.taps();
        }
        return source + outputs * stride;
    }
}
