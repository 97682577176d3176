package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Builder;
import dev.paddock.graph.DetectionOps;
import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** Arithmetic on boxes: coding, clipping, overlaps and YOLO's heads. */
final class BoxLowerings {
    private BoxLowerings() {}

    static void register(Lowerings table) {
        table.add("box_coder prior_box prior_box_var target_box -> output_box", BoxLowerings::code)
                .legacy();
        table.add("box_clip input im_info -> output", BoxLowerings::clip).legacy();
        table.old("iou_similarity x y", BoxLowerings::overlaps).legacy();
        table.oldMany(
                        "box_decoder_and_assign prior_box prior_box_var target_box box_score",
                        BoxLowerings::decodeAndAssign)
                .legacy();
        table.old("polygon_box_transform input -> output", BoxLowerings::polygonCorners)
                .legacy();
        table.addMany("yolo_box x img_size -> boxes scores", BoxLowerings::yoloBoxes)
                .legacy();
        table.add("yolo_loss x gt_box gt_label gt_score -> loss objectness_mask gt_match_mask", BoxLowerings::yoloLoss)
                .legacy("yolov3_loss");
    }

    /** A vector of the element type of {@code like}. */
    static Value numbers(Value like, double... values) {
        Domain.FLOAT.check(like.type(), "the input");
        return like.builder().constant(Tensor.of(values, values.length)).cast(like.dtype());
    }

    /** The column and the row of each cell, as [2, height, width], where those are the axes of x from {@code axis}. */
    static Value grid(Value x, int axis) {
        Builder builder = x.builder();
        Value sizes = x.sizes(axis, axis + 2);
        Value columns = builder.iota(x.size(axis + 1)).broadcast(sizes);
        Value rows = builder.iota(x.size(axis)).unsqueeze(1).broadcast(sizes);
        return builder.stack(List.of(columns, rows), 0).cast(x.dtype());
    }

    /** Boxes of this rank, checked to have four coordinates. */
    static Value boxes(Value given, int rank) {
        Value x = given.withRank(rank);
        Domain.FLOAT.check(x.type(), "the box");
        return x.type().dim(-1).is(4) ? x : x.reshape(x.sizes(0, rank - 1), 4);
    }

    static Value low(Value boxes) {
        return boxes.slice(-1, 0, 2);
    }

    static Value high(Value boxes) {
        return boxes.slice(-1, 2, 4);
    }

    private static Value join(Value low, Value high) {
        return low.builder().concat(List.of(low, high), -1);
    }

    private static Value code(OpContext op) {
        boolean encodes = op.choice("code_type", "encode_center_size", "decode_center_size")
                .startsWith("encode");
        double margin = op.flag("box_normalized", true) ? 0 : 1;
        Value priors = boxes(op.input("prior_box"), 2);
        double[] listed = op.numbers("variance");
        Value variances = op.has("prior_box_var")
                ? op.input("prior_box_var").reshape(priors.shape())
                : numbers(priors, listed.length == 0 ? new double[] {1, 1, 1, 1} : listed)
                        .reshape(1, 4);
        if (encodes) {
            Value targets = boxes(op.input("target_box"), 2).unsqueeze(1);
            Value sides = high(priors).sub(low(priors)).add(margin);
            Value moves = low(targets)
                    .add(high(targets))
                    .div(2)
                    .sub(low(priors).add(sides.div(2)))
                    .div(sides);
            return join(
                            moves,
                            high(targets)
                                    .sub(low(targets))
                                    .add(margin)
                                    .div(sides)
                                    .abs()
                                    .log())
                    .div(variances);
        }
        int axis = op.integer("axis", 0);
        OperandException.require(axis == 0 || axis == 1, "its axis is %s, not 0 or 1", axis);
        Value targets = boxes(op.input("target_box"), 3);
        Value moves = targets.mul(variances.unsqueeze(axis));
        return decode(priors.reshape(targets.size(1 - axis), 4).unsqueeze(axis), low(moves), high(moves), margin);
    }

    /** Shifts boxes by fractions of their sides, and grows them by logarithms. */
    static Value decode(Value priors, Value shifts, Value growth, double margin) {
        Value sides = high(priors).sub(low(priors)).add(margin);
        Value centres = shifts.mul(sides).add(low(priors).add(sides.div(2)));
        Value halves = growth.exp().mul(sides).div(2);
        return join(centres.sub(halves), centres.add(halves).sub(margin));
    }

    private static void decodeAndAssign(OpContext op) {
        Value priors = boxes(op.input("prior_box"), 2).unsqueeze(1);
        Value scores = op.input("box_score").withRank(2);
        Value moves = op.input("target_box")
                .reshape(scores.shape(), 4)
                .mul(op.input("prior_box_var").flatten().slice(0, 0, 4));
        Value decoded = decode(priors, low(moves), high(moves).min(op.number("box_clip", 4.135)), 1);
        op.result("decode_box", decoded.merge(1, 3));
        // The prior stands in for the background, which wins only if no class scores above -1.
        Value choices = op.builder().concat(List.of(priors, decoded.slice(1, 1, Long.MAX_VALUE)), 1);
        Value best = op.builder()
                .iota(scores.size(1))
                .eq(0)
                .select(scores.literal(-1), scores)
                .apply(new ReduceOps.ArgExtreme(1, true));
        op.result(
                "output_assign_box",
                choices.apply(new IndexOps.GatherElements(1), best.unsqueeze(2).broadcast(1, 1, 4))
                        .squeeze(1));
    }

    private static Value clip(OpContext op) {
        Value x = Sequences.ranked(op, "input");
        Value limits = Sequences.of(op, "input")
                .spread(lastPixels(op.input("im_info").withRank(2)))
                .unsqueeze(1);
        return x.reshape(x.size(0), x.merge(1, x.rank()).size(1).div(4), 4)
                .min(limits)
                .max(0)
                .reshape(x.shape());
    }

    /** From each image's height, width and scale, the largest value of each coordinate of a box before scaling. */
    static Value lastPixels(Value images) {
        return images.gather(1, images.builder().vector(1, 0, 1, 0))
                .div(images.slice(1, 2, 3))
                .map(UnaryFn.ROUND_AWAY)
                .sub(1);
    }

    private static Value overlaps(OpContext op) {
        double margin = op.flag("box_normalized", true) ? 0 : 1;
        Value x = boxes(op.input("x"), 2).unsqueeze(1);
        Value y = boxes(op.input("y"), 2);
        Value shared =
                area(high(x).min(high(y)).sub(low(x).max(low(y))).add(margin).max(0));
        Value both = area(high(x).sub(low(x)).add(margin))
                .add(area(high(y).sub(low(y)).add(margin)));
        return shared.div(both.sub(shared).add(1e-10));
    }

    static Value area(Value sides) {
        return sides.at(-1, 0).mul(sides.at(-1, 1));
    }

    /** EAST predicts how far each corner is from its cell, on a map a quarter of the image's size. */
    private static Value polygonCorners(OpContext op) {
        Value x = op.input("input").withRank(4);
        return grid(x, 2)
                .mul(4)
                .sub(x.reshape(x.size(0), x.size(1).div(2), 2, x.sizes(2, 4)))
                .reshape(x.shape());
    }

    private static void yoloBoxes(OpContext op) {
        Builder builder = op.builder();
        Value x = op.input("x").withRank(4);
        double[] anchors = op.numbers("anchors");
        int count = anchors.length / 2;
        int classes = op.integer("class_num", 1);
        boolean iouAware = op.flag("iou_aware", false);
        Value heads = (iouAware ? x.slice(1, count, Long.MAX_VALUE) : x)
                .reshape(x.size(0), count, 5 + classes, x.sizes(2, 4))
                .moveAxis(2, 4);
        Value confidence = heads.slice(4, 4, 5).sigmoid();
        if (iouAware) {
            double share = op.number("iou_aware_factor", 0.5);
            Value overlap = x.slice(1, 0, count).unsqueeze(4).sigmoid();
            confidence =
                    confidence.map(BinaryFn.POW, x.literal(1 - share)).mul(overlap.map(BinaryFn.POW, x.literal(share)));
        }
        Value image = op.input("img_size")
                .reshape(x.size(0), 1, 1, 1, 2)
                .gather(4, builder.vector(1, 0))
                .cast(x.dtype());
        Value cellSize = image.div(builder.vector(x.size(3), x.size(2)).cast(x.dtype()));
        double reach = op.number("scale_x_y", 1);
        Value centres = low(heads)
                .sigmoid()
                .mul(reach)
                .add((1 - reach) / 2)
                .add(grid(x, 2).moveAxis(0, 2))
                .mul(cellSize);
        Value halves = high(heads)
                .exp()
                .mul(numbers(x, anchors).reshape(count, 1, 1, 2))
                .mul(cellSize)
                .div(2.0 * op.integer("downsample_ratio", 32));
        Value boxes = op.flag("clip_bbox", true)
                ? join(centres.sub(halves).max(0), centres.add(halves).min(image.sub(1)))
                : join(centres.sub(halves), centres.add(halves));
        Value unsure = confidence.lt(op.number("conf_thresh", 0.01));
        op.result("boxes", unsure.select(x.literal(0), boxes).merge(1, 4));
        op.result(
                "scores",
                unsure.select(
                                x.literal(0),
                                heads.slice(4, 5, 5 + classes).sigmoid().mul(confidence))
                        .merge(1, 4));
    }

    private static Value yoloLoss(OpContext op) {
        Value x = op.input("x").withRank(4);
        Value truth = op.input("gt_box").withRank(3);
        List<Integer> mask = Arrays.stream(op.ints("anchor_mask")).boxed().toList();
        int classes = op.integer("class_num", 1);
        OperandException.require(classes > 0, "class_num is %s", classes);
        Op loss = new DetectionOps.YoloLoss(
                Arrays.stream(op.ints("anchors")).boxed().toList(),
                mask,
                op.number("ignore_thresh", 0.7),
                op.integer("downsample_ratio", 32),
                op.flag("use_label_smooth", true),
                op.number("scale_x_y", 1));
        Value weights = op.has("gt_score")
                ? op.input("gt_score").withRank(2)
                : x.literal(1).broadcast(truth.sizes(0, 2));
        return x.reshape(x.size(0), mask.size(), 5 + classes, x.sizes(2, 4))
                .apply(loss, truth, op.input("gt_label").withRank(2), weights);
    }
}
