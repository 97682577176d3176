package dev.paddock.kernel;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Pooling and resizing of channels-last images. */
final class ImageKernels {
    private ImageKernels() {}

    static void register(Kernels table) {
        table.add(NetworkOps.Pool.class, (op, call) -> pool(op, op.pooling(), call));
        table.add(NetworkOps.AdaptivePool.class, (op, call) -> pool(op, op.pooling(), call));
        table.add(NetworkOps.Resize.class, ImageKernels::resize);
    }

    private static void pool(Op op, Pooling pooling, Call call) {
        Tensor x = call.input(0);
        Tensor out = call.blankOutput();
        Cells[] axes = Cells.of(op, x, out);
        Cells depth = axes[0];
        Cells height = axes[1];
        Cells width = axes[2];
        int channels = x.dim(-1);
        boolean max = pooling == Pooling.MAX;
        call.parallel(out.size() / channels, 8L * channels * (x.size() / out.size() + 1), (from, to) -> {
            double[] totals = new double[channels];
            double[] line = new double[channels];
            for (int pixel = from; pixel < to; pixel++) {
                int column = pixel % width.out();
                int row = pixel / width.out() % height.out();
                int layer = pixel / width.out() / height.out() % depth.out();
                int image = pixel / width.out() / height.out() / depth.out();
                Arrays.fill(totals, max ? Double.NEGATIVE_INFINITY : 0);
                for (int z = depth.start(layer); z < depth.end(layer); z++) {
                    for (int y = height.start(row); y < height.end(row); y++) {
                        for (int at = width.start(column); at < width.end(column); at++) {
                            Elements.read(
                                    x,
                                    (((image * depth.in() + z) * height.in() + y) * width.in() + at) * channels,
                                    line,
                                    channels);
                            for (int c = 0; c < channels; c++) {
                                totals[c] = max ? Math.max(totals[c], line[c]) : totals[c] + line[c];
                            }
                        }
                    }
                }
                double divisor = max ? 1 : (double) depth.divisor(layer) * height.divisor(row) * width.divisor(column);
                for (int c = 0; c < channels; c++) {
                    totals[c] /= divisor;
                }
                Elements.write(totals, out, pixel * channels, channels);
            }
        });
    }

    /** One axis at a time, from the last. Between axes, values are held as floats of the input's width or more. */
    private static void resize(NetworkOps.Resize op, Call call) {
        Tensor x = call.input(0);
        int[] target = call.outputType(0).shape();
        if (Arrays.equals(target, x.shape())) {
            call.setOutput(0, x);
            return;
        }
        boolean nearest = op.interpolation() == NetworkOps.Interpolation.NEAREST;
        DType between = nearest || x.dtype() == DType.FLOAT64 ? x.dtype() : DType.FLOAT32;
        Tensor current = x;
        for (int axis = x.rank() - 2; axis >= 1; axis--) {
            int[] shape = current.shape();
            shape[axis] = target[axis];
            // This is charged to the run, so it comes first and bounds the table of taps.
            Tensor next = call.blank(axis == 1 ? x.dtype() : between, shape);
            Taps taps = new Taps(
                    op, x.dim(axis), target[axis], (float) call.input(2).getDouble(axis - 1), between == DType.FLOAT64);
            current = resample(call, current, axis, taps, next);
        }
        call.setOutput(0, current);
    }

    private static Tensor resample(Call call, Tensor x, int axis, Taps taps, Tensor out) {
        int inner = x.size(axis + 1, x.rank());
        int outputs = out.dim(axis);
        call.parallel(out.size() / inner, (long) inner * taps.count() + 8, (from, to) -> {
            for (int row = from; row < to; row++) {
                int first = row / outputs * x.dim(axis);
                int output = row % outputs;
                if (taps.count() == 1) {
                    System.arraycopy(
                            x.array(), (first + taps.position(output, 0)) * inner, out.array(), row * inner, inner);
                    continue;
                }
                for (int i = 0; i < inner; i++) {
                    double sum = 0;
                    for (int tap = 0; tap < taps.count(); tap++) {
                        sum += taps.weight(output, tap) * x.getDouble((first + taps.position(output, tap)) * inner + i);
                    }
                    out.setDouble(row * inner + i, sum);
                }
            }
        });
        return out;
    }
}
