package dev.paddock.task.ocr;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.ocr.Alphabet.Reading;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import dev.paddock.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads one line of text with a CTC model. */
public final class TextRecognition implements PictureTask {
    private static final String ROLE = "a text recognizer";
    private static final int WIDEST = 3200;
    private static final int OLD_CHINESE_ENTRIES = 6623;
    /** Beyond this, a model of one fixed width returns nonsense. */
    private static final int MOST_SQUEEZE = 3;

    private final PictureInput input;
    private final Normalizer normalizer;
    private final Alphabet alphabet;
    private final int height;
    private final int narrowest;

    /** @param filled the share of the input's width that is not padding */
    record Line(Map<String, Tensor> inputs, double filled) {}

    public TextRecognition(ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        config.allowOnly("DecodeImage", "MultiLabelEncode", "CTCLabelEncode", "RecResizeImg", "KeepKeys");
        input = PictureInput.of(ROLE, inputs);
        PictureInput.requireOutput(ROLE, outputs, 1, -1, -1);
        Section resizing = config.step("RecResizeImg").orElse(Section.empty("RecResizeImg"));
        int[] shape = resizing.integers("image_shape", 3, 48, 320);
        if (shape.length != 3 || Math.min(shape[1], shape[2]) < 1 || Math.max(shape[1], shape[2]) > WIDEST) {
            throw resizing.invalid("image_shape", "channels, a height and a width");
        }
        height = input.height() > 0 ? input.height() : shape[1];
        narrowest = shape[2];
        normalizer = Normalizer.centred(input.planes(), PictureInput.takesBgr(config));
        List<Long> declared = outputs.get(0).shape();
        alphabet = new Alphabet(config.dictionary(), declared.size() == 3 ? declared.get(2) : -1);
    }

    @Override
    public TaskKind kind() {
        return TaskKind.TEXT_RECOGNITION;
    }

    @Override
    public Answer predict(Picture picture, Runner model, Options options) {
        Line line = prepare(picture, 1);
        Reading reading = read(model.run(line.inputs()), line.filled());
        return new Text(reading.text(), reading.score());
    }

    /** Pads to a multiple of {@code widthStep}: lines of one width can share a batch, and no line's padding hangs on another. */
    Line prepare(Picture crop, int widthStep) {
        double natural = height * ((double) crop.width() / crop.height());
        if (input.width() > 0 && natural > (double) MOST_SQUEEZE * input.width()) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_TASK,
                    "The recognizer takes lines %s pixels wide, and one that needs %s would be unreadable."
                            .formatted(input.width(), (long) natural),
                    "Upload it with the settings {\"shapes\": {\"%s\": [-1, %s, %s, -1]}}."
                            .formatted(input.name(), input.planes(), height));
        }
        int canvas = input.width() > 0 ? input.width() : (int) Math.min(WIDEST, Math.max(narrowest, natural));
        int width = (int) Math.min(canvas, Math.ceil(natural));
        int padded = input.width() > 0 ? canvas : (canvas + widthStep - 1) / widthStep * widthStep;
        Picture resized = Resize.to(crop, width, height, Interpolation.LINEAR);
        return new Line(Map.of(input.name(), normalizer.tensor(resized, padded, height)), (double) width / padded);
    }

    Reading read(List<Tensor> outputs, double filled) {
        return alphabet.read(PictureInput.output(ROLE, outputs, 1, -1, -1), filled);
    }

    /** True of the Chinese PP-OCRv3 and v4. See {@link Margins}. */
    boolean needsMargins() {
        return alphabet.size() == OLD_CHINESE_ENTRIES && height == 48;
    }

    Alphabet alphabet() {
        return alphabet;
    }

    private record Text(String text, float score) implements Answer {
        @Override
        public Map<String, Object> fields() {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("rec_text", text);
            fields.put("rec_score", score);
            return fields;
        }

        @Override
        public Picture drawnOn(Picture picture) {
            Canvas canvas = new Canvas(picture);
            canvas.label(Canvas.colourOf(0), text, 0, picture.height());
            return canvas.finish();
        }
    }
}
