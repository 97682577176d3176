package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Operators that lay boxes over each cell of a feature map, as [height, width, boxes, 4]. */
final class AnchorLowerings {
    private static final double SAME_RATIO = 1e-6;
    private static final int DENSEST = 256;

    private AnchorLowerings() {}

    static void register(Lowerings table) {
        table.addMany("prior_box input image -> out var", AnchorLowerings::priors)
                .legacy("prior_box out=Boxes var=Variances");
        table.oldMany("density_prior_box input image -> out var", AnchorLowerings::densePriors)
                .legacy("density_prior_box out=Boxes var=Variances");
        table.addMany("anchor_generator input -> out var", AnchorLowerings::anchors)
                .legacy("anchor_generator out=Anchors var=Variances");
    }

    private static void priors(OpContext op) {
        List<Double> ratios = new ArrayList<>(List.of(1.0));
        for (double ratio : op.numbers("aspect_ratios")) {
            if (ratios.stream().noneMatch(known -> Math.abs(known - ratio) < SAME_RATIO)) {
                ratios.addAll(op.flag("flip", true) ? List.of(ratio, 1 / ratio) : List.of(ratio));
            }
        }
        double[] least = op.numbers("min_sizes");
        double[] most = op.numbers("max_sizes");
        List<double[]> shapes = new ArrayList<>();
        for (int i = 0; i < least.length; i++) {
            int first = shapes.size();
            for (double ratio : ratios) {
                shapes.add(around(least[i] * Math.sqrt(ratio), least[i] / Math.sqrt(ratio)));
            }
            if (most.length > 0) {
                double side = Math.sqrt(least[i] * most[i]);
                shapes.add(
                        op.flag("min_max_aspect_ratios_order", false) ? first + 1 : shapes.size(), around(side, side));
            }
        }
        Value boxes = cells(op)
                .add(op.number("offset", 0.5))
                .mul(steps(op))
                .add(table(op, shapes))
                .div(extent(op, "image"));
        finish(op, op.flag("clip", true) ? boxes.max(0).min(1) : boxes);
    }

    private static void densePriors(OpContext op) {
        double[] sizes = op.numbers("fixed_sizes");
        int[] densities = op.ints("densities");
        List<double[]> shapes = new ArrayList<>();
        List<double[]> places = new ArrayList<>();
        List<double[]> divisions = new ArrayList<>();
        for (int i = 0; i < sizes.length; i++) {
            int density = densities[i];
            OperandException.require(
                    density > 0 && density <= DENSEST, "a density is %s, not from 1 to %s", density, DENSEST);
            for (double ratio : op.numbers("fixed_ratios")) {
                for (int row = 0; row < density; row++) {
                    for (int column = 0; column < density; column++) {
                        shapes.add(around(sizes[i] * Math.sqrt(ratio), sizes[i] / Math.sqrt(ratio)));
                        places.add(new double[] {column + 0.5, row + 0.5, column + 0.5, row + 0.5});
                        divisions.add(new double[] {density, density, density, density});
                    }
                }
            }
        }
        Value steps = steps(op);
        Value meanStep = steps.at(0, 0).add(steps.at(0, 1)).div(2).floor();
        Value shifts = meanStep.div(table(op, divisions))
                .floor()
                .mul(table(op, places))
                .sub(meanStep.div(2));
        Value boxes = cells(op)
                .add(op.number("offset", 0.5))
                .mul(steps)
                .add(shifts.add(table(op, shapes)))
                .div(extent(op, "image"));
        boxes = op.flag("clip", true)
                ? boxes.max(0).min(1)
                : op.builder()
                        .concat(
                                List.of(
                                        boxes.slice(3, 0, 2).max(0),
                                        boxes.slice(3, 2, 4).min(1)),
                                3);
        finish(op, op.flag("flatten_to_2d", false) ? boxes.merge(0, 3) : boxes);
    }

    private static void anchors(OpContext op) {
        double[] stride = op.numbers("stride");
        List<double[]> shapes = new ArrayList<>();
        for (double ratio : op.numbers("aspect_ratios")) {
            float width = Math.round((float) Math.sqrt((float) (stride[0] * stride[1] / ratio)));
            float height = Math.round((float) (width * ratio));
            for (double size : op.numbers("anchor_sizes")) {
                shapes.add(around(size / stride[0] * width - 1, size / stride[1] * height - 1));
            }
        }
        Value steps = numbers(op, stride[0], stride[1], stride[0], stride[1]);
        finish(
                op,
                cells(op)
                        .mul(steps)
                        .add(steps.sub(1).mul(op.number("offset", 0.5)))
                        .add(table(op, shapes)));
    }

    private static void finish(OpContext op, Value boxes) {
        op.dropLod();
        op.result("out", boxes);
        op.result("var", numbers(op, op.numbers("variances")).reshape(4).broadcast(boxes.shape()));
    }

    private static double[] around(double width, double height) {
        return new double[] {-width / 2, -height / 2, width / 2, height / 2};
    }

    /** The column and row of each cell, twice: [height, width, 1, 4]. */
    private static Value cells(OpContext op) {
        Value places = BoxLowerings.grid(op.input("input").withRank(4), 2)
                .moveAxis(0, 2)
                .unsqueeze(2);
        return op.builder().concat(List.of(places, places), 3);
    }

    /** The width and height of an operand, twice. */
    private static Value extent(OpContext op, String name) {
        Value x = op.input(name).withRank(4);
        return op.builder()
                .vector(x.size(3), x.size(2), x.size(3), x.size(2))
                .cast(op.input("input").dtype());
    }

    private static Value steps(OpContext op) {
        double across = op.number("step_w", 0);
        double down = op.number("step_h", 0);
        return across == 0 || down == 0
                ? extent(op, "image").div(extent(op, "input"))
                : numbers(op, across, down, across, down);
    }

    private static Value table(OpContext op, List<double[]> rows) {
        return numbers(op, rows.stream().flatMapToDouble(Arrays::stream).toArray())
                .reshape(rows.size(), 4);
    }

    private static Value numbers(OpContext op, double... values) {
        return BoxLowerings.numbers(op.input("input"), values);
    }
}
