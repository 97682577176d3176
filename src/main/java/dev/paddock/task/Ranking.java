package dev.paddock.task;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.config.ModelConfig;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The best classes of a picture or a text, best first, with their scores rounded to five places as PaddleX's are. */
public record Ranking(List<Integer> classIds, List<Double> scores, List<String> labelNames) {
    /** At most {@code count} of those that score above {@code threshold}. Of equal scores, the later class wins. */
    public static Ranking of(double[] all, int count, double threshold, List<String> labels) {
        if (DoubleStream.of(all).anyMatch(score -> !Double.isFinite(score))) {
            throw notFinite();
        }
        List<Integer> best = IntStream.range(0, all.length)
                .filter(id -> all[id] > threshold)
                .boxed()
                .sorted(Comparator.comparingDouble((Integer id) -> all[id])
                        .thenComparingInt(id -> id)
                        .reversed())
                .limit(count)
                .toList();
        return new Ranking(
                best,
                best.stream().map(id -> Math.rint(all[id] * 1e5) / 1e5).toList(),
                best.stream().map(id -> nameOf(id, labels)).toList());
    }

    /** A class with no name goes by its number. */
    public static String nameOf(int id, List<String> labels) {
        return id >= 0 && id < labels.size() ? labels.get(id) : String.valueOf(id);
    }

    /** Refuses labels that are not one for each class. A negative count is one that the model does not declare. */
    public static void requireFit(List<String> labels, long classes) {
        if (!labels.isEmpty() && classes >= 0 && labels.size() != classes) {
            throw ModelConfig.misfit(
                    "The model has %s classes, but its label list has %s names.".formatted(classes, labels.size()));
        }
    }

    public static PaddockException notFinite() {
        return new PaddockException(
                ErrorCode.BAD_OPERAND,
                "The model's output holds NaN or an infinity.",
                "Check that its weights are whole, and that its configuration is the one that it was exported with.");
    }

    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("class_ids", classIds);
        fields.put("scores", scores);
        fields.put("label_names", labelNames);
        return fields;
    }
}
