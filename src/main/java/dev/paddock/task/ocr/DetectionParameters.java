package dev.paddock.task.ocr;

import dev.paddock.task.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a pipeline or a request may change in text detection. {@link #OPTIONS} are PaddleX's names for them. */
public record DetectionParameters(
        int limitSide, String limitType, int maxSide, double threshold, double boxThreshold, double unclipRatio) {
    public static final List<String> OPTIONS =
            List.of("limit_side_len", "limit_type", "max_side_limit", "thresh", "box_thresh", "unclip_ratio");
    /** Those of PaddleX 3.7's OCR pipeline. */
    static final DetectionParameters OF_PIPELINE = new DetectionParameters(64, "min", 4000, 0.3, 0.6, 1.5);

    /** The detector halves its input five times. */
    static final int STRIDE = 32;

    private static final int LONGEST_SIDE = 32_767;

    record Size(int width, int height) {}

    DetectionParameters with(Options options) {
        return new DetectionParameters(
                options.integer("limit_side_len", limitSide, 1, LONGEST_SIDE),
                options.choice("limit_type", limitType, "min", "max", "resize_long"),
                options.integer("max_side_limit", maxSide, 1, LONGEST_SIDE),
                options.number("thresh", threshold, 0, 1),
                options.number("box_thresh", boxThreshold, 0, 1),
                options.number("unclip_ratio", unclipRatio, 0, 10));
    }

    public Map<String, Object> fields() {
        List<Object> values = List.of(limitSide, limitType, maxSide, threshold, boxThreshold, unclipRatio);
        Map<String, Object> fields = new LinkedHashMap<>();
        OPTIONS.forEach(name -> fields.put(name, values.get(fields.size())));
        return fields;
    }

    /** The size at which the detector sees a picture. */
    Size sizeFor(int width, int height) {
        double ratio = switch (limitType) {
            case "min" -> Math.max(1, (double) limitSide / Math.min(width, height));
            case "max" -> Math.min(1, (double) limitSide / Math.max(width, height));
            default -> (double) limitSide / Math.max(width, height);
        };
        double across = Math.floor(width * ratio);
        double down = Math.floor(height * ratio);
        double shrink = Math.min(1, maxSide / Math.max(across, down));
        return new Size(inStrides(Math.floor(across * shrink)), inStrides(Math.floor(down * shrink)));
    }

    private static int inStrides(double side) {
        return Math.max(1, (int) Math.rint(side / STRIDE)) * STRIDE;
    }
}
