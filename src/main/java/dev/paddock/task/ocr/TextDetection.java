package dev.paddock.task.ocr;

import static dev.paddock.task.ocr.DetectionParameters.STRIDE;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.ocr.BoxFinder.Box;
import dev.paddock.task.ocr.DetectionParameters.Size;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import dev.paddock.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Finds lines of text with a DB model. */
public final class TextDetection implements PictureTask {
    private static final String ROLE = "a text detector";
    /** PaddleX reads {@code resize_long} as an upper limit for these, and as a lower one for the rest. */
    private static final Pattern LIMITED_ABOVE = Pattern.compile("PP-OCRv[3-6]_\\w+_det|");

    private final Bands bands = new Bands();
    private final PictureInput input;
    private final Normalizer normalizer;
    private final DetectionParameters defaults;
    private final Section resizing;
    private final int maps;
    private final int mostCandidates;
    private final boolean dilates;
    private final boolean scoresContour;

    public TextDetection(ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        config.allowOnly(
                "DecodeImage", "DetLabelEncode", "DetResizeForTest", "NormalizeImage", "ToCHWImage", "KeepKeys");
        input = PictureInput.of(ROLE, inputs);
        // PaddleOCR 1 exported the maps of thresholds and of binary values after that of probabilities.
        maps = !outputs.isEmpty() && outputs.get(0).shape().indexOf(3L) == 1 ? 3 : 1;
        PictureInput.requireOutput(ROLE, outputs, 1, maps, -1, -1);
        normalizer = normalizer(config, input);
        resizing = config.step("DetResizeForTest").orElse(Section.empty("DetResizeForTest"));
        int[] shape = resizing.integers("image_shape", 1, 1);
        if (shape.length != 2 || Math.min(shape[0], shape[1]) < 1) {
            throw resizing.invalid("image_shape", "a height and a width");
        }
        Section post = config.post();
        if (!post.text("box_type", "quad").equals("quad")) {
            throw post.unsupported("box_type");
        }
        if (!List.of("fast", "slow").contains(post.text("score_mode", "fast"))) {
            throw post.unsupported("score_mode");
        }
        defaults = defaults(config, resizing);
        mostCandidates = Math.max(0, post.integer("max_candidates", 1000));
        dilates = post.flag("use_dilation", false);
        scoresContour = post.text("score_mode", "fast").equals("slow");
    }

    private static Normalizer normalizer(ModelConfig config, PictureInput input) {
        Section step = config.step("NormalizeImage").orElse(Section.empty("NormalizeImage"));
        double[] mean = step.numbers("mean", 0.485, 0.456, 0.406);
        double[] std = step.numbers("std", 0.229, 0.224, 0.225);
        if (mean.length != input.planes()) {
            throw step.invalid("mean", "%s numbers".formatted(input.planes()));
        }
        if (std.length != input.planes() || DoubleStream.of(std).anyMatch(value -> value == 0)) {
            throw step.invalid("std", "%s numbers other than 0".formatted(input.planes()));
        }
        return new Normalizer(step.number("scale", 1 / 255.0), mean, std, PictureInput.takesBgr(config));
    }

    /** With no configuration file, they are those of PaddleOCR 2, whose downloads have none. */
    private static DetectionParameters defaults(ModelConfig config, Section resizing) {
        boolean above = LIMITED_ABOVE.matcher(config.name()).matches();
        int side = resizing.integer("limit_side_len", resizing.integer("resize_long", above ? 960 : 736));
        String type = resizing.text("limit_type", above ? "max" : "min");
        if (!List.of("min", "max", "resize_long").contains(type)) {
            throw resizing.unsupported("limit_type");
        }
        Section post = config.post();
        return new DetectionParameters(
                side,
                type,
                DetectionParameters.OF_PIPELINE.maxSide(),
                post.number("thresh", 0.3),
                post.number("box_thresh", 0.6),
                post.number("unclip_ratio", config.steps().isEmpty() ? 1.5 : 2));
    }

    @Override
    public TaskKind kind() {
        return TaskKind.TEXT_DETECTION;
    }

    @Override
    public List<String> options() {
        return DetectionParameters.OPTIONS;
    }

    @Override
    public Answer predict(Picture picture, Runner model, Options options) {
        return new Regions(find(picture, model, defaults.with(options), mostCandidates));
    }

    /** Every line, in reading order. A page does not lose its top to {@code max_candidates}. */
    List<Quad> lines(Picture page, Runner model, DetectionParameters parameters) {
        return Quad.inReadingOrder(find(page, model, parameters, Integer.MAX_VALUE).stream()
                .map(Box::outline)
                .toList());
    }

    private List<Box> find(Picture picture, Runner model, DetectionParameters parameters, int candidates) {
        boolean tiny = picture.width() + picture.height() < 2 * STRIDE;
        Picture whole =
                tiny ? picture.padded(Math.max(STRIDE, picture.width()), Math.max(STRIDE, picture.height())) : picture;
        Size size = sizeFor(whole, parameters);
        // The resized picture, and then its planes, which the runner charges for too, or the map and the mask.
        model.reserve(15L * size.width() * size.height());
        Picture resized = Resize.to(whole, size.width(), size.height(), Interpolation.LINEAR);
        ProbabilityMap map = input.height() > 0 ? map(resized, model) : bands.map(resized, band -> map(band, model));
        BoxFinder finder = new BoxFinder(
                parameters.threshold(),
                parameters.boxThreshold(),
                parameters.unclipRatio(),
                candidates,
                dilates,
                scoresContour);
        return finder.find(map, picture.width(), picture.height());
    }

    private ProbabilityMap map(Picture picture, Runner model) {
        Tensor map =
                PictureInput.output(ROLE, model.run(Map.of(input.name(), normalizer.tensor(picture))), 1, maps, -1, -1);
        return new ProbabilityMap(PictureInput.finite(map.floats(), map.size() / maps), map.dim(3), map.dim(2));
    }

    private Size sizeFor(Picture picture, DetectionParameters parameters) {
        Size size = parameters.sizeFor(picture.width(), picture.height());
        if (resizing.has("image_shape")) {
            int[] shape = resizing.integers("image_shape");
            int inProportion =
                    (int) Math.ceil((double) picture.width() * shape[0] / picture.height() / STRIDE) * STRIDE;
            size = new Size(resizing.flag("keep_ratio", false) ? inProportion : shape[1], shape[0]);
        }
        return new Size(
                input.width() > 0 ? input.width() : size.width(), input.height() > 0 ? input.height() : size.height());
    }

    private record Regions(List<Box> boxes) implements Answer {
        @Override
        public Map<String, Object> fields() {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put(
                    "dt_polys",
                    boxes.stream().map(box -> box.outline().polygon()).toList());
            fields.put(
                    "dt_scores", boxes.stream().map(box -> (float) box.score()).toList());
            return fields;
        }

        @Override
        public Picture drawnOn(Picture picture) {
            Canvas canvas = new Canvas(picture);
            boxes.forEach(
                    box -> canvas.outline(Canvas.colourOf(0), box.outline().coordinates()));
            return canvas.finish();
        }
    }
}
