package dev.paddock.kernel;

import dev.paddock.graph.DetectionOps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns a region proposal network's scores and moves into boxes. */
final class ProposalKernel {
    /** A side grows at most this much, as a logarithm. */
    private static final double MOST_GROWTH = Math.log(1000.0 / 16);

    private final DetectionOps.Propose op;
    private final Call call;
    private final Precision precision;
    private final double margin;

    private ProposalKernel(DetectionOps.Propose op, Call call) {
        this.op = op;
        this.call = call;
        precision = Precision.of(call.input(0));
        margin = op.overlap().inPixels() ? 1 : 0;
    }

    static void register(Kernels table) {
        table.add(DetectionOps.Propose.class, (op, call) -> new ProposalKernel(op, call).run());
    }

    private void run() {
        double[] scores = call.doubles(call.input(0));
        Tensor offsets = call.output(2);
        List<double[]> all = new ArrayList<>();
        for (int image = 0; image + 1 < offsets.size(); image++) {
            List<double[]> found = propose(image, scores);
            all.addAll(found.isEmpty() ? List.of(new double[5]) : found);
            offsets.setLong(image + 1, all.size());
        }
        Tensor boxes = call.output(0, all.size(), 4);
        Tensor chances = call.output(1, all.size(), 1);
        for (int i = 0; i < all.size(); i++) {
            Elements.write(all.get(i), boxes, 4 * i, 4);
            chances.setDouble(i, all.get(i)[4]);
        }
    }

    /** Each proposal is four corners and a score. */
    private List<double[]> propose(int image, double[] allScores) {
        int anchors = call.input(0).dim(1);
        int[] best = Ranking.best(
                allScores,
                IntStream.range(image * anchors, (image + 1) * anchors).toArray(),
                op.before() > 0 ? op.before() : -1);
        double[] corners = (double[]) call.blank(DType.FLOAT64, best.length, 4).array();
        double[] scores = new double[best.length];
        int count = 0;
        for (int at : best) {
            if (place(image, at, 0, corners, 4 * count) && place(image, at, 1, corners, 4 * count + 1)) {
                scores[count++] = allScores[at];
            }
        }
        int[] kept = op.overlap().threshold() <= 0
                ? IntStream.range(0, count).toArray()
                : new Boxes(corners, precision, op.overlap().inPixels())
                        .survivors(
                                call,
                                Ranking.best(scores, Ranking.descending(0, count), -1),
                                op.overlap(),
                                op.after() > 0 ? op.after() : count);
        return Arrays.stream(kept)
                .mapToObj(i -> new double[] {
                    corners[4 * i], corners[4 * i + 1], corners[4 * i + 2], corners[4 * i + 3], scores[i]
                })
                .toList();
    }

    /** Writes the two ends of a box along x (axis 0) or y, and says whether it is large enough that way. */
    private boolean place(int image, int at, int axis, double[] corners, int target) {
        Tensor moves = call.input(1);
        Tensor sizes = call.input(2);
        Tensor anchors = call.input(3);
        Tensor variances = call.input(4);
        int anchor = 4 * (at % anchors.dim(0)) + axis;
        double side = anchors.getDouble(anchor + 2) - anchors.getDouble(anchor) + margin;
        double centre =
                anchors.getDouble(anchor) + side * (0.5 + variances.getDouble(anchor) * moves.getDouble(4 * at + axis));
        double half = side
                / 2
                * Math.exp(Math.min(variances.getDouble(anchor + 2) * moves.getDouble(4 * at + axis + 2), MOST_GROWTH));
        double extent = sizes.getDouble(image * sizes.dim(1) + 1 - axis);
        double low = precision.round(Math.max(Math.min(centre - half, extent - margin), 0));
        double high = precision.round(Math.max(Math.min(centre + half - margin, extent - margin), 0));
        corners[target] = low;
        corners[target + 2] = high;
        double scale = op.scaled() ? sizes.getDouble(image * sizes.dim(1) + 2) : 1;
        return precision.round((high - low) / scale + margin) >= Math.max(op.leastSide(), 1);
    }
}
