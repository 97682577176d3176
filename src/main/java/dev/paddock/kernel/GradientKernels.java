package dev.paddock.kernel;

import dev.paddock.graph.GradientOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The kernels that only gradients use. */
final class GradientKernels {
    /** Cells may overlap, so the threads of a pool's gradient divide the channels, this many at a time. */
    private static final int CHANNELS_AT_ONCE = 32;

    private GradientKernels() {}

    static void register(Kernels table) {
        table.add(GradientOps.SumTo.class, (op, call) -> sumTo(call));
        table.add(GradientOps.PoolGradient.class, GradientKernels::pool);
        table.add(GradientOps.ResizeGradient.class, GradientKernels::resize);
    }

    private static void sumTo(Call call) {
        Tensor x = call.input(0);
        int[] shape = call.outputType(0).shape();
        int added = x.rank() - shape.length;
        List<Integer> axes = IntStream.range(0, x.rank())
                .filter(axis -> x.dim(axis) != (axis < added ? 1 : shape[axis - added]))
                .boxed()
                .toList();
        Tensor sum = axes.isEmpty() ? x : call.run(new ReduceOps.Reduce(ReduceOps.Reduction.SUM, axes), x);
        call.setOutput(0, sum.reshape(shape));
    }

    private static void pool(GradientOps.PoolGradient op, Call call) {
        Tensor x = call.input(0);
        Tensor g = call.input(1);
        Tensor out = call.output(0);
        Cells[] axes = Cells.of(op.pool(), x, g);
        int channels = x.dim(-1);
        int blocks = (channels + CHANNELS_AT_ONCE - 1) / CHANNELS_AT_ONCE;
        int pixels = g.size(1, g.rank() - 1);
        call.parallel(x.dim(0) * blocks, 8L * CHANNELS_AT_ONCE * x.size(1, x.rank() - 1), (from, to) -> {
            for (int item = from; item < to; item++) {
                int image = item / blocks;
                int channel = item % blocks * CHANNELS_AT_ONCE;
                Cell cell = new Cell(
                        axes,
                        channels,
                        image * x.size(1, x.rank()) + channel,
                        Math.min(CHANNELS_AT_ONCE, channels - channel));
                for (int pixel = 0; pixel < pixels; pixel++) {
                    cell.moveTo(pixel, g, (image * pixels + pixel) * channels + channel);
                    if (op.largest()) {
                        cell.addToLargest(x, out);
                    } else {
                        cell.addToAll(out);
                    }
                }
            }
        });
    }

    /** The pixels that one output of a pool covers, and its cotangent, for some channels of one image. */
    private static final class Cell {
        private final Cells depth;
        private final Cells height;
        private final Cells width;
        private final int channels;
        private final int origin;
        private final double[] cotangent;
        private final double[] line;
        private final double[] best;
        private final int[] winners;
        /** Where each of the first {@link #count} pixels starts in the image's array. */
        private int[] places = new int[16];

        private int count;
        private double divisor;

        Cell(Cells[] axes, int channels, int origin, int taken) {
            depth = axes[0];
            height = axes[1];
            width = axes[2];
            this.channels = channels;
            this.origin = origin;
            cotangent = new double[taken];
            line = new double[taken];
            best = new double[taken];
            winners = new int[taken];
        }

        void moveTo(int pixel, Tensor g, int at) {
            Elements.read(g, at, cotangent, cotangent.length);
            int column = pixel % width.out();
            int row = pixel / width.out() % height.out();
            int layer = pixel / width.out() / height.out();
            divisor = (double) depth.divisor(layer) * height.divisor(row) * width.divisor(column);
            count = 0;
            for (int z = depth.start(layer); z < depth.end(layer); z++) {
                for (int y = height.start(row); y < height.end(row); y++) {
                    for (int x = width.start(column); x < width.end(column); x++) {
                        places = count < places.length ? places : Arrays.copyOf(places, 2 * count);
                        places[count++] = origin + ((z * height.in() + y) * width.in() + x) * channels;
                    }
                }
            }
        }

        void addToLargest(Tensor x, Tensor out) {
            if (count == 0) {
                return;
            }
            Elements.read(x, places[0], best, best.length);
            Arrays.fill(winners, places[0]);
            for (int i = 1; i < count; i++) {
                int place = places[i];
                Elements.read(x, place, line, line.length);
                for (int c = 0; c < line.length; c++) {
                    if (line[c] > best[c]) {
                        best[c] = line[c];
                        winners[c] = place;
                    }
                }
            }
            for (int c = 0; c < winners.length; c++) {
                out.setDouble(winners[c] + c, out.getDouble(winners[c] + c) + cotangent[c]);
            }
        }

        void addToAll(Tensor out) {
            for (int i = 0; i < count; i++) {
                Elements.read(out, places[i], line, line.length);
                for (int c = 0; c < line.length; c++) {
                    line[c] += cotangent[c] / divisor;
                }
                Elements.write(line, out, places[i], line.length);
            }
        }
    }

    /** One axis at a time, each output goes back to its taps by their weights. */
    private static void resize(GradientOps.ResizeGradient op, Call call) {
        Tensor current = call.input(0);
        int[] target = call.outputType(0).shape();
        // A resize to the same size is a copy, whatever the scales.
        int axes = Arrays.equals(target, current.shape()) ? 0 : current.rank() - 2;
        for (int axis = 1; axis <= axes; axis++) {
            int[] shape = current.shape();
            shape[axis] = target[axis];
            Taps taps = new Taps(op.resize(), target[axis], current.dim(axis), (float)
                    call.input(2).getDouble(axis - 1));
            current = spread(call, current, axis, taps, call.zeros(current.dtype(), shape));
        }
        call.setOutput(0, current);
    }

    private static Tensor spread(Call call, Tensor g, int axis, Taps taps, Tensor out) {
        int inner = g.size(axis + 1, g.rank());
        int outputs = g.dim(axis);
        call.parallel(g.size(0, axis), (long) inner * outputs * taps.count() + 8, (from, to) -> {
            for (int row = from * outputs; row < to * outputs; row++) {
                for (int tap = 0; tap < taps.count(); tap++) {
                    int at = (row / outputs * out.dim(axis) + taps.position(row % outputs, tap)) * inner;
                    double weight = taps.weight(row % outputs, tap);
                    for (int i = 0; i < inner; i++) {
                        out.setDouble(at + i, out.getDouble(at + i) + weight * g.getDouble(row * inner + i));
                    }
                }
            }
        });
        return out;
    }
}
