package dev.paddock.task.ocr;

import dev.paddock.task.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a pipeline stores beside its models, and a request may override. */
public record OcrParameters(DetectionParameters detection, double scoreThreshold) {
    /** Those of PaddleX 3.7. */
    public static final OcrParameters DEFAULTS = new OcrParameters(DetectionParameters.OF_PIPELINE, 0);

    private static final String SCORE_THRESHOLD = "score_thresh";
    public static final List<String> OPTIONS = Stream.concat(
                    DetectionParameters.OPTIONS.stream(), Stream.of(SCORE_THRESHOLD))
            .toList();

    public OcrParameters with(Options options) {
        return new OcrParameters(detection.with(options), options.number(SCORE_THRESHOLD, scoreThreshold, 0, 1));
    }

    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>(detection.fields());
        fields.put(SCORE_THRESHOLD, scoreThreshold);
        return fields;
    }
}
