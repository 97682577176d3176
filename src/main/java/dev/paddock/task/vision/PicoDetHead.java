package dev.paddock.task.vision;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The decoding and suppression that some PicoDet exports leave out. They give each level's class scores, and then each
 * level's distributions over the distances from a cell's centre to the four sides of its box.
 */
final class PicoDetHead {
    /** PaddleDetection suppresses among only this many of a class's best boxes. */
    private static final int CANDIDATES = 200;

    private final int[] strides;
    private final double leastScore;
    private final double mostOverlap;
    private final int mostOfClass;

    PicoDetHead(Section config, int levels) {
        this.strides = config.integers(
                "fpn_stride",
                IntStream.range(0, levels).map(level -> 8 << level).toArray());
        if (strides.length != levels || IntStream.of(strides).anyMatch(stride -> stride < 1)) {
            throw config.invalid("fpn_stride", "a stride for each of the model's %s levels".formatted(levels));
        }
        Section nms = config.section("NMS");
        this.leastScore = nms.number("score_threshold", 0.4);
        this.mostOverlap = nms.number("nms_threshold", 0.5);
        int kept = nms.integer("keep_top_k", 100);
        this.mostOfClass = kept > 0 ? kept : CANDIDATES;
    }

    static boolean fits(List<TensorSpec> outputs) {
        return outputs.size() >= 4
                && outputs.size() % 2 == 0
                && outputs.stream().allMatch(output -> output.shape().size() == 3 && output.dtype() == DType.FLOAT32);
    }

    /** In the pixels of the model's input, by class. */
    List<Box> decode(List<Tensor> outputs, int width, int height) {
        Map<Integer, List<Box>> byClass = new TreeMap<>();
        for (int level = 0; level < strides.length; level++) {
            Tensor scores = outputs.get(level);
            Tensor distances = outputs.get(strides.length + level);
            int stride = strides[level];
            int columns = Frame.roundUp(width, stride) / stride;
            int cells = columns * (Frame.roundUp(height, stride) / stride);
            if (scores.dim(1) != cells || distances.dim(1) != cells || distances.dim(2) % 4 != 0) {
                throw ModelConfig.misfit("The outputs %s and %s are not PicoDet's for a stride of %s."
                        .formatted(scores, distances, stride));
            }
            int classes = scores.dim(2);
            float[] values = scores.floats();
            for (int i = 0; i < scores.size(); i++) {
                if (values[i] > leastScore) {
                    Box box = new Box(i % classes, values[i], corners(distances, i / classes, columns, stride));
                    byClass.computeIfAbsent(box.classId(), id -> new ArrayList<>())
                            .add(box);
                }
            }
        }
        return byClass.values().stream().flatMap(this::suppress).toList();
    }

    private Stream<Box> suppress(List<Box> boxes) {
        List<Box> candidates = Box.bestFirst(boxes).stream().limit(CANDIDATES).toList();
        return Box.survivors(candidates, (better, box) -> better.intersectionOverUnion(box, 0) > mostOverlap).stream()
                .limit(mostOfClass);
    }

    private static double[] corners(Tensor distances, int cell, int columns, int stride) {
        int bins = distances.dim(2) / 4;
        double[] corners = new double[4];
        for (int side = 0; side < 4; side++) {
            int place = side % 2 == 0 ? cell % columns : cell / columns;
            double distance = expectedBin(distances.floats(), (cell * 4 + side) * bins, bins);
            corners[side] = (place + 0.5 + (side < 2 ? -distance : distance)) * stride;
        }
        return corners;
    }

    private static double expectedBin(float[] logits, int first, int bins) {
        float largest = logits[first];
        for (int bin = 1; bin < bins; bin++) {
            largest = Math.max(largest, logits[first + bin]);
        }
        double total = 0;
        double weighted = 0;
        for (int bin = 0; bin < bins; bin++) {
            double weight = Math.exp(logits[first + bin] - largest);
            total += weight;
            weighted += bin * weight;
        }
        return weighted / total;
    }
}
