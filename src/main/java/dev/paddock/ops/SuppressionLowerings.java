package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.DetectionOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that choose among boxes: non-maximum suppression, and the proposals of two-stage detectors. */
final class SuppressionLowerings {
    private SuppressionLowerings() {}

    static void register(Lowerings table) {
        table.add("nms x", op -> op.input("x").withRank(2).apply(new DetectionOps.Suppress(op.number("threshold", 1))))
                .legacy("nms x=Boxes out=KeepBoxesIdxs threshold=iou_threshold");
        table.addMany("multiclass_nms3 bboxes scores rois_num -> out index counts", SuppressionLowerings::byClass)
                .legacy("multiclass_nms3 counts=NmsRoisNum", "multiclass_nms2", "multiclass_nms");
        table.addMany("matrix_nms bboxes scores -> out index counts", SuppressionLowerings::decayed)
                .legacy("matrix_nms counts=RoisNum");
        table.oldMany("retinanet_detection_output bboxes scores anchors im_info", SuppressionLowerings::retinaNet)
                .legacy();
        table.addMany(
                        "generate_proposals scores bbox_deltas im_shape anchors variances -> rpn_rois rpn_roi_probs counts",
                        SuppressionLowerings::propose)
                .legacy(
                        "generate_proposals_v2 counts=RpnRoisNum pre_nms_top_n=pre_nms_topN post_nms_top_n=post_nms_topN",
                        "generate_proposals im_shape=ImInfo counts=RpnRoisNum pre_nms_top_n=pre_nms_topN post_nms_top_n=post_nms_topN");
        table.addMany(
                        "distribute_fpn_proposals fpn_rois rois_num -> multi_fpn_rois multi_level_rois_num restore_index",
                        SuppressionLowerings::distribute)
                .legacy();
        table.addMany(
                        "collect_fpn_proposals multi_level_rois multi_level_scores multi_level_rois_num -> fpn_rois counts",
                        SuppressionLowerings::collect)
                .legacy("collect_fpn_proposals counts=RoisNum post_nms_topn=post_nms_topN");
    }

    private static DetectionOps.Limits limits(OpContext op) {
        return new DetectionOps.Limits(
                op.number("score_threshold", 0),
                op.integer("nms_top_k", -1),
                op.integer("keep_top_k", -1),
                op.integer("background_label", 0));
    }

    private static void byClass(OpContext op) {
        Value scores = Sequences.ranked(op, "scores");
        Value boxes = op.input("bboxes").withRank(3);
        DetectionOps.Overlap overlap = new DetectionOps.Overlap(
                op.number("nms_threshold", 0.3), op.number("nms_eta", 1), !op.flag("normalized", true));
        List<Value> operands = scores.rank() == 2
                ? List.of(boxes, scores, Sequences.of(op, "bboxes", "rois_num").offsets())
                : List.of(boxes, scores.withRank(3));
        List<Value> found = op.builder().applyAll(new DetectionOps.SuppressByClass(limits(op), overlap), operands);
        if (op.operation().name().equals("multiclass_nms")) {
            // The first version says "nothing" with a single -1.
            List<Value> marked = op.builder()
                    .branch(
                            found.get(0).size(0).eq(0),
                            () -> List.of(
                                    boxes.literal(-1).reshape(1, 1),
                                    op.builder().vector(0, 1)),
                            () -> List.of(found.get(0), found.get(2)));
            Sequences.result(op, "out", marked.get(0), marked.subList(1, 2));
        } else {
            detections(op, found);
        }
    }

    private static void decayed(OpContext op) {
        Op decay = new DetectionOps.DecayByClass(
                limits(op),
                !op.flag("normalized", true),
                op.number("post_threshold", 0),
                op.flag("use_gaussian", false),
                op.number("gaussian_sigma", 2));
        detections(
                op,
                op.builder()
                        .applyAll(
                                decay,
                                List.of(
                                        op.input("bboxes").withRank(3),
                                        op.input("scores").withRank(3))));
    }

    private static void retinaNet(OpContext op) {
        Builder builder = op.builder();
        Value images = op.input("im_info").withRank(2);
        int levels = op.inputs("scores").size();
        int limit = op.integer("nms_top_k", -1);
        List<Value> boxes = new ArrayList<>();
        List<Value> scores = new ArrayList<>();
        for (int level = 0; level < levels; level++) {
            Value moves = BoxLowerings.boxes(op.inputs("bboxes").get(level), 3);
            boxes.add(BoxLowerings.decode(
                    op.inputs("anchors").get(level).reshape(moves.size(1), 4),
                    BoxLowerings.low(moves),
                    BoxLowerings.high(moves),
                    1));
            // A score that does not take part becomes 0. The last level has no threshold.
            Value given = op.inputs("scores").get(level).withRank(3);
            Value flat = given.flatten();
            Value passing = flat.gt(level == levels - 1 ? 0 : op.number("score_threshold", 0))
                    .apply(new IndexOps.NonZero());
            Value offsets = Sequences.ofOwners(passing.div(given.size(1).mul(given.size(2))), given.size(0))
                    .offsets();
            Value best = limit < 0
                    ? passing
                    : passing.gather(0, flat.gather(0, passing).apply(new SequenceOps.Best(limit), offsets));
            Op place = new IndexOps.Scatter(0, IndexOps.Combine.REPLACE);
            scores.add(flat.literal(0)
                    .broadcast(flat.shape())
                    .apply(place, best, flat.gather(0, best))
                    .reshape(given.shape()));
        }
        Value clipped = builder.concat(boxes, 1)
                .div(images.at(1, 2).alignAt(0, 3))
                .min(BoxLowerings.lastPixels(images).unsqueeze(1))
                .max(0);
        Op suppress = new DetectionOps.SuppressByClass(
                new DetectionOps.Limits(0, -1, op.integer("keep_top_k", -1), -1),
                new DetectionOps.Overlap(op.number("nms_threshold", 0.3), op.number("nms_eta", 1), true));
        List<Value> found = builder.applyAll(
                suppress, List.of(clipped, builder.concat(scores, 1).transpose(0, 2, 1)));
        Value order = found.get(0).at(1, 1).apply(new SequenceOps.Best(Integer.MAX_VALUE), found.get(2));
        Sequences.result(
                op,
                "out",
                found.get(0).gather(0, order).add(BoxLowerings.numbers(images, 1, 0, 0, 0, 0, 0)),
                found.subList(2, 3));
    }

    private static void detections(OpContext op, List<Value> found) {
        List<Value> levels = counts(op, found.get(2));
        Sequences.result(op, "out", found.get(0), levels);
        Sequences.result(op, "index", found.get(1).cast(DType.INT32).unsqueeze(1), levels);
    }

    /** Sets the count of rows for each image. Returns the offsets for the rows to carry, if the file relies on those instead. */
    private static List<Value> counts(OpContext op, Value offsets) {
        op.result("counts", Sequences.ofOffsets(offsets).lengths().cast(DType.INT32));
        return op.dialect().isPir() || op.wants("counts") ? List.of() : List.of(offsets);
    }

    private static void propose(OpContext op) {
        boolean firstVersion = !op.dialect().isPir() && op.operation().name().equals("generate_proposals");
        DetectionOps.Overlap overlap = new DetectionOps.Overlap(
                op.number("nms_thresh", 0.5), op.number("eta", 1), op.flag("pixel_offset", true));
        Op propose = new DetectionOps.Propose(
                op.integer("pre_nms_top_n", 6000),
                op.integer("post_nms_top_n", 1000),
                overlap,
                op.number("min_size", 0.1),
                firstVersion);
        Value scores = op.input("scores").transpose(0, 2, 3, 1).merge(1, 4);
        List<Value> found = op.builder()
                .applyAll(
                        propose,
                        List.of(
                                scores,
                                op.input("bbox_deltas").transpose(0, 2, 3, 1).reshape(scores.shape(), 4),
                                op.input("im_shape").withRank(2),
                                op.input("anchors").reshape(-1, 4),
                                op.input("variances").reshape(-1, 4)));
        List<Value> levels = counts(op, found.get(2));
        Sequences.result(op, "rpn_rois", found.get(0), firstVersion ? found.subList(2, 3) : levels);
        Sequences.result(op, "rpn_roi_probs", found.get(1), firstVersion ? found.subList(2, 3) : levels);
    }

    private static void distribute(OpContext op) {
        Builder builder = op.builder();
        Value boxes = BoxLowerings.boxes(op.input("fpn_rois"), 2);
        Sequences images = Sequences.of(op, "fpn_rois", "rois_num");
        int lowest = op.integer("min_level", 2);
        int highest = op.integer("max_level", 5);
        OperandException.require(
                highest - (long) lowest + 1 == op.declared("multi_fpn_rois").size(),
                "it needs a result for each level from %s to %s",
                lowest,
                highest);
        Value sides = BoxLowerings.high(boxes).sub(BoxLowerings.low(boxes));
        Value area = BoxLowerings.area(
                sides.lt(0).select(sides.literal(0), sides.add(op.flag("pixel_offset", true) ? 1 : 0)));
        Value octaves = area.sqrt()
                .div(op.number("refer_scale", 224))
                .add(1e-6)
                .cast(DType.FLOAT64)
                .log()
                .div(Math.log(2))
                .cast(boxes.dtype());
        Value levels = octaves.add(op.number("refer_level", 4))
                .floor()
                .max(lowest)
                .min(highest)
                .cast(DType.INT64)
                .max(lowest)
                .min(highest);
        List<Value> order = new ArrayList<>();
        List<Operand> parts = new ArrayList<>();
        List<Value> counts = new ArrayList<>();
        for (long level = lowest; level <= highest; level++) {
            Value chosen = levels.eq(levels.literal(level)).apply(new IndexOps.NonZero());
            Sequences part = images.keeping(chosen);
            order.add(chosen);
            parts.add(Operand.of(boxes.gather(0, chosen))
                    .withLod(op.wants("multi_level_rois_num") ? List.of() : List.of(part.offsets())));
            counts.add(part.lengths().cast(DType.INT32));
        }
        op.dropLod();
        op.resultOperands("multi_fpn_rois", parts);
        op.results("multi_level_rois_num", counts);
        op.result(
                "restore_index",
                builder.concat(order, 0)
                        .apply(new SequenceOps.Regather())
                        .cast(DType.INT32)
                        .unsqueeze(1));
    }

    private static void collect(OpContext op) {
        Builder builder = op.builder();
        List<Operand> parts = op.operands("multi_level_rois");
        List<Value> counts = op.inputs("multi_level_rois_num");
        List<Sequences> images = IntStream.range(0, parts.size())
                .mapToObj(i -> counts.isEmpty()
                        ? Sequences.of(op, parts.get(i))
                        : new Sequences(
                                Sequences.ofLengths(counts.get(i)).offsets(),
                                Sequences.rowsOf(parts.get(i).value())))
                .toList();
        Value boxes = builder.concat(
                parts.stream().map(part -> BoxLowerings.boxes(part.value(), 2)).toList(), 0);
        Value scores = builder.concat(
                        op.inputs("multi_level_scores").stream()
                                .map(Value::flatten)
                                .toList(),
                        0)
                .reshape(boxes.size(0));
        Value best =
                scores.apply(new SequenceOps.Best(op.integer("post_nms_topn", 0)), builder.vector(0, scores.size(0)));
        Value owners = builder.concat(images.stream().map(Sequences::owners).toList(), 0)
                .gather(0, best);
        Value offsets = Sequences.ofOwners(owners, images.get(0).count()).offsets();
        Sequences.result(
                op,
                "fpn_rois",
                boxes.gather(0, best.gather(0, owners.apply(new SequenceOps.Regather()))),
                counts(op, offsets));
    }
}
