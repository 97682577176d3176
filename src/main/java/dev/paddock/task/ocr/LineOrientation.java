package dev.paddock.task.ocr;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import dev.paddock.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Tells whether a line is upside down, with PaddleOCR 2's angle classifier. */
public final class LineOrientation implements PictureTask {
    private static final String ROLE = "a line orientation classifier";
    private static final List<String> LABELS = List.of("0_degree", "180_degree");
    private static final int MOST_WINDOWS = 3;

    private final PictureInput input;
    private final Normalizer normalizer;
    private final int height;
    private final int width;

    public LineOrientation(ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        config.allowOnly("DecodeImage", "ClsLabelEncode", "ClsResizeImg", "KeepKeys");
        input = PictureInput.of(ROLE, inputs);
        PictureInput.requireOutput(ROLE, outputs, 1, 2);
        Section resizing = config.step("ClsResizeImg").orElse(Section.empty("ClsResizeImg"));
        int[] shape = resizing.integers("image_shape", 3, 48, 192);
        if (shape.length != 3 || Math.min(shape[1], shape[2]) < 1) {
            throw resizing.invalid("image_shape", "channels, a height and a width");
        }
        height = input.height() > 0 ? input.height() : shape[1];
        width = input.width() > 0 ? input.width() : shape[2];
        normalizer = Normalizer.centred(input.planes(), PictureInput.takesBgr(config));
    }

    @Override
    public TaskKind kind() {
        return TaskKind.TEXTLINE_ORIENTATION;
    }

    @Override
    public List<String> labels() {
        return LABELS;
    }

    @Override
    public Answer predict(Picture picture, Runner model, Options options) {
        float[] scores = scores(model.run(prepare(picture)));
        int best = scores[1] > scores[0] ? 1 : 0;
        return new Angle(best, scores[best]);
    }

    Map<String, Tensor> prepare(Picture line) {
        int filled = (int) Math.min(width, Math.ceil(height * ((double) line.width() / line.height())));
        Picture resized = Resize.to(line, filled, height, Interpolation.LINEAR);
        return Map.of(input.name(), normalizer.tensor(resized, width, height));
    }

    /** Parts of a line, spread along it, that fit the input: squeezed into it, a long line is judged by chance. */
    List<Picture> windows(Picture line) {
        int length = Math.max(1, line.height() * width / height);
        int count = Math.min(MOST_WINDOWS, (line.width() + length - 1) / length);
        return count == 1
                ? List.of(line)
                : IntStream.range(0, count)
                        .mapToObj(at -> line.crop((line.width() - length) * at / (count - 1), 0, length, line.height()))
                        .toList();
    }

    /** For upright, and for upside down. */
    static float[] scores(List<Tensor> outputs) {
        return PictureInput.finite(PictureInput.output(ROLE, outputs, 1, 2).floats(), 2);
    }

    private record Angle(int id, float score) implements Answer {
        @Override
        public Map<String, Object> fields() {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("class_ids", List.of(id));
            fields.put("scores", List.of(score));
            fields.put("label_names", List.of(LABELS.get(id)));
            return fields;
        }

        @Override
        public Picture drawnOn(Picture picture) {
            Canvas canvas = new Canvas(picture);
            canvas.label(Canvas.colourOf(id), LABELS.get(id), 0, 0);
            return canvas.finish();
        }
    }
}
