package dev.paddock.kernel;

import dev.paddock.graph.DetectionOps;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;

/** YOLOv3's loss. A box here is its centre and sides, as fractions of the image. */
final class YoloLossKernel {
    private static final double SMALLEST_SIDE = 1e-6;
    private static final double SMALLEST_WEIGHT = 1e-5;
    private static final double IGNORED = -1;
    private static final int OBJECTNESS = 4;

    private final DetectionOps.YoloLoss op;
    private final Call call;
    private final Tensor x;
    private final int grid;
    private final int cells;
    private final double inputSize;

    private YoloLossKernel(DetectionOps.YoloLoss op, Call call) {
        this.op = op;
        this.call = call;
        x = call.input(0);
        grid = x.dim(3);
        cells = grid * grid;
        inputSize = (double) op.downsampling() * grid;
    }

    static void register(Kernels table) {
        table.add(DetectionOps.YoloLoss.class, (op, call) -> {
            YoloLossKernel kernel = new YoloLossKernel(op, call);
            Tensor out = call.blankOutput();
            for (int image = 0; image < out.size(); image++) {
                out.setDouble(image, kernel.loss(image));
            }
        });
    }

    private double loss(int image) {
        Tensor truths = call.input(1);
        // For each prediction: the weight of its object, 0 for background, or IGNORED.
        double[] targets = new double[x.dim(1) * cells];
        Map<Integer, double[]> boxes = new LinkedHashMap<>();
        for (int at = image * truths.dim(1); at < (image + 1) * truths.dim(1); at++) {
            double[] box = new double[4];
            Elements.read(truths, 4 * at, box, 4);
            if (!(box[2] < SMALLEST_SIDE || box[3] < SMALLEST_SIDE)) {
                boxes.put(at, box);
            }
        }
        for (int slot = 0; slot < targets.length; slot++) {
            call.host().checkDeadline();
            double[] predicted = predicted(image, slot);
            targets[slot] =
                    boxes.values().stream().anyMatch(box -> overlap(predicted, box) > op.ignoreAbove()) ? IGNORED : 0;
        }
        double loss = 0;
        for (Map.Entry<Integer, double[]> truth : boxes.entrySet()) {
            loss += objectLoss(image, truth.getKey(), truth.getValue(), targets);
        }
        for (int slot = 0; slot < targets.length; slot++) {
            double logit = entry(image, slot, OBJECTNESS);
            loss += targets[slot] > SMALLEST_WEIGHT
                    ? entropy(logit, 1) * targets[slot]
                    : targets[slot] > IGNORED / 2 ? entropy(logit, 0) : 0;
        }
        return loss;
    }

    /** The loss of the prediction that answers for a true box, which it marks among the targets. */
    private double objectLoss(int image, int at, double[] box, double[] targets) {
        int anchor = 0;
        double best = 0;
        for (int i = 0; i < op.anchors().size() / 2; i++) {
            double overlap = (float) overlap(new double[] {box[0], box[1], side(i, 0), side(i, 1)}, box);
            if (overlap > best) {
                best = overlap;
                anchor = i;
            }
        }
        if (!op.mask().contains(anchor)) {
            return 0;
        }
        int column = (int) Precision.of(x).round(box[0] * grid);
        int row = (int) Precision.of(x).round(box[1] * grid);
        OperandException.require(
                column >= 0 && column < grid && row >= 0 && row < grid,
                "a true box's centre (%s, %s) is outside the image",
                box[0],
                box[1]);
        int slot = op.mask().indexOf(anchor) * cells + row * grid + column;
        double loss = 0;
        for (int axis = 0; axis < 2; axis++) {
            loss += entropy(entry(image, slot, axis), box[axis] * grid - (axis == 0 ? column : row));
            loss += Math.abs(entry(image, slot, axis + 2) - Math.log(box[axis + 2] / side(anchor, axis)));
        }
        loss *= 2 - box[2] * box[3];
        int classes = x.dim(2) - OBJECTNESS - 1;
        double doubt = op.smooth() ? 1.0 / Math.max(classes, 40) : 0;
        for (int label = 0; label < classes; label++) {
            loss += entropy(
                    entry(image, slot, OBJECTNESS + 1 + label),
                    label == call.input(2).getLong(at) ? 1 - doubt : doubt);
        }
        targets[slot] = call.input(3).getDouble(at);
        return loss * targets[slot];
    }

    private double[] predicted(int image, int slot) {
        double[] box = new double[4];
        for (int axis = 0; axis < 2; axis++) {
            int cell = axis == 0 ? slot % grid : slot % cells / grid;
            box[axis] = (cell + 0.5 + op.centreScale() * Math.tanh(entry(image, slot, axis) / 2) / 2) / grid;
            box[axis + 2] =
                    Math.exp(entry(image, slot, axis + 2)) * side(op.mask().get(slot / cells), axis);
        }
        return box;
    }

    private double entry(int image, int slot, int field) {
        return x.getDouble(((image * x.dim(1) + slot / cells) * x.dim(2) + field) * cells + slot % cells);
    }

    private double side(int anchor, int axis) {
        return op.anchors().get(2 * anchor + axis) / inputSize;
    }

    private static double overlap(double[] a, double[] b) {
        double shared = 1;
        for (int axis = 0; axis < 2; axis++) {
            double reach = (a[axis + 2] + b[axis + 2]) / 2 - Math.abs(a[axis] - b[axis]);
            shared *= Math.max(0, Math.min(reach, Math.min(a[axis + 2], b[axis + 2])));
        }
        return shared / (a[2] * a[3] + b[2] * b[3] - shared);
    }

    private static double entropy(double logit, double target) {
        return Math.max(logit, 0) - logit * target + Math.log1p(Math.exp(-Math.abs(logit)));
    }
}
