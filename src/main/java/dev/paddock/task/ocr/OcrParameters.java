package dev.paddock.task.ocr;

import dev.paddock.task.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a pipeline stores beside its models, and a request may override. */
public record OcrParameters(DetectionParameters detection, double scoreThreshold, String margins) {
    /** Those of PaddleX 3.7. */
    public static final OcrParameters DEFAULTS = new OcrParameters(DetectionParameters.OF_PIPELINE, 0, "auto");

    private static final String SCORE_THRESHOLD = "score_thresh";
    private static final String MARGINS = "line_margins";
    public static final List<String> OPTIONS = Stream.concat(
                    DetectionParameters.OPTIONS.stream(), Stream.of(SCORE_THRESHOLD, MARGINS))
            .toList();

    public OcrParameters with(Options options) {
        return new OcrParameters(
                detection.with(options),
                options.number(SCORE_THRESHOLD, scoreThreshold, 0, 1),
                options.choice(MARGINS, margins, "auto", "on", "off"));
    }

    boolean addsMargins(boolean needed) {
        return margins.equals("auto") ? needed : margins.equals("on");
    }

    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>(detection.fields());
        fields.put(SCORE_THRESHOLD, scoreThreshold);
        fields.put(MARGINS, margins);
        return fields;
    }
}
