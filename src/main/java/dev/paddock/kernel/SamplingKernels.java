package dev.paddock.kernel;

import dev.paddock.graph.SamplingOps;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Kernels that pick places in channels-last images. */
final class SamplingKernels {
    private SamplingKernels() {}

    static void register(Kernels table) {
        table.add(
                SamplingOps.PoolWithIndex.class,
                (op, call) -> largest(call, Cells.of(op.pool(), call.input(0), call.output(0))));
        table.add(
                SamplingOps.FractionalPool.class,
                (op, call) -> largest(call, Cells.fractional(op, call.input(0), call.output(0), (float)
                        call.input(2).getDouble(0))));
        table.add(SamplingOps.SamplePoints.class, (op, call) -> sample(call));
    }

    private static void largest(Call call, Cells[] axes) {
        Tensor x = call.input(0);
        Tensor out = call.result(0);
        int[] indices = (int[]) call.output(1).array();
        Cells depth = axes[0];
        Cells height = axes[1];
        Cells width = axes[2];
        int channels = x.dim(-1);
        call.parallel(out.size() / channels, 8L * channels * (x.size() / out.size() + 1), (from, to) -> {
            double[] best = new double[channels];
            double[] line = new double[channels];
            for (int pixel = from; pixel < to; pixel++) {
                int column = pixel % width.out();
                int row = pixel / width.out() % height.out();
                int layer = pixel / width.out() / height.out() % depth.out();
                int image = pixel / width.out() / height.out() / depth.out() * x.size(1, x.rank());
                int first = pixel * channels;
                Arrays.fill(best, Double.NEGATIVE_INFINITY);
                Arrays.fill(indices, first, first + channels, -1);
                for (int z = depth.start(layer); z < depth.end(layer); z++) {
                    for (int y = height.start(row); y < height.end(row); y++) {
                        for (int at = width.start(column); at < width.end(column); at++) {
                            int place = (z * height.in() + y) * width.in() + at;
                            Elements.read(x, image + place * channels, line, channels);
                            for (int c = 0; c < channels; c++) {
                                if (line[c] > best[c] || (line[c] == best[c] && indices[first + c] < 0)) {
                                    best[c] = line[c];
                                    indices[first + c] = place;
                                }
                            }
                        }
                    }
                }
                Elements.write(best, out, first, channels);
            }
        });
    }

    private static void sample(Call call) {
        Tensor x = call.input(0);
        Tensor points = call.input(1);
        Tensor out = call.blankOutput();
        int[] shape = x.shape();
        int rank = x.rank() - 2;
        int channels = x.dim(-1);
        int perImage = out.size(1, rank + 1);
        call.parallel(out.size() / channels, (channels + 16L) << rank, (from, to) -> {
            double[] point = new double[rank];
            double[] line = new double[channels];
            double[] sums = new double[channels];
            for (int pixel = from; pixel < to; pixel++) {
                Elements.read(points, pixel * rank, point, rank);
                Arrays.fill(sums, 0);
                for (int corner = 0; corner < 1 << rank; corner++) {
                    int source = pixel / perImage;
                    double weight = 1;
                    for (int axis = 1; axis <= rank && weight != 0; axis++) {
                        double wanted = point[rank - axis];
                        double position = Math.floor(wanted) + (corner >> (rank - axis) & 1);
                        weight *= position >= 0 && position < shape[axis] ? 1 - Math.abs(wanted - position) : 0;
                        source = source * shape[axis] + (int) position;
                    }
                    if (weight != 0) {
                        Elements.read(x, source * channels, line, channels);
                        for (int c = 0; c < channels; c++) {
                            sums[c] += weight * line[c];
                        }
                    }
                }
                Elements.write(sums, out, pixel * channels, channels);
            }
        });
    }
}
