package dev.paddock.task.vision;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Ranking;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.vision.Preprocessor.Prepared;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds objects with any model that gives rows of class, score and corners, and with PicoDet's bare heads. */
public final class Detector implements PictureTask {
    private static final List<String> SIZE_INPUTS = List.of("scale_factor", "im_shape", "im_size", "im_info");
    private static final List<Long> ROW_LENGTHS = List.of(-1L, 6L, 10L);

    private final ImageInput image;
    private final List<TensorSpec> sizeInputs;
    private final Preprocessor steps;
    private final List<String> labels;
    private final double threshold;
    private final boolean dropsDuplicates;
    private final @Nullable PicoDetHead head;
    private final int rowsOutput;

    public Detector(ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        this.image = ImageInput.among(inputs);
        this.sizeInputs =
                inputs.stream().filter(input -> input.shape().size() != 4).toList();
        for (TensorSpec input : sizeInputs) {
            if (!SIZE_INPUTS.contains(input.name()) || input.shape().size() != 2) {
                throw ModelConfig.misfit(
                        "A detector's input '%s' is not one of %s.".formatted(input.name(), SIZE_INPUTS));
            }
        }
        for (String key : List.of("layout_unclip_ratio", "layout_merge_bboxes_mode", "tracker")) {
            if (config.root().has(key)) {
                throw config.root().unsupported(key);
            }
        }
        this.steps = Steps.of(TaskKind.OBJECT_DETECTION, config, image);
        this.labels = config.labels();
        this.threshold = config.root().number("draw_threshold", 0.5);
        this.dropsDuplicates = config.root().flag("layout_nms", false);
        this.rowsOutput = IntStream.range(0, outputs.size())
                .filter(i -> holdsRows(outputs.get(i)))
                .findFirst()
                .orElse(-1);
        if (rowsOutput < 0 && !PicoDetHead.fits(outputs)) {
            throw ModelConfig.misfit(("A detector gives rows of class, score and corners, but the model gives %s;"
                            + " it may have been exported without NMS.")
                    .formatted(ImageInput.describe(outputs)));
        }
        this.head = rowsOutput < 0 ? new PicoDetHead(config.root(), outputs.size() / 2) : null;
    }

    @Override
    public TaskKind kind() {
        return TaskKind.OBJECT_DETECTION;
    }

    @Override
    public List<String> labels() {
        return labels;
    }

    @Override
    public List<String> options() {
        return List.of("threshold");
    }

    @Override
    public Answer predict(Picture picture, Runner model, Options options) {
        double least = options.number("threshold", threshold, 0, 1);
        return detect(picture, model, id -> least, false);
    }

    /** With a threshold for each class, and 0.5 for the others. As in PaddleX, the boxes then come by class. */
    public Answer detect(Picture picture, Runner model, Map<Integer, Double> thresholds) {
        return detect(picture, model, id -> thresholds.getOrDefault(id, 0.5), true);
    }

    private Answer detect(Picture picture, Runner model, IntToDoubleFunction least, boolean byClass) {
        Prepared prepared = steps.prepare(picture, model);
        Map<String, Tensor> inputs = new HashMap<>(Map.of(image.name(), prepared.tensor()));
        sizeInputs.forEach(input -> inputs.put(input.name(), sizes(input, picture, prepared.frame())));
        List<Box> boxes = boxesOf(model.run(inputs), prepared).stream()
                .filter(box -> box.classId() >= 0 && box.score() > (float) least.applyAsDouble(box.classId()))
                .sorted(Comparator.comparingInt(box -> byClass ? box.classId() : 0))
                .toList();
        if (boxes.stream()
                .flatMapToDouble(box -> DoubleStream.of(box.corners()))
                .anyMatch(Double::isNaN)) {
            throw Ranking.notFinite();
        }
        if (dropsDuplicates) {
            boxes = Box.survivors(
                    boxes, (a, b) -> a.intersectionOverUnion(b, 1) >= (a.classId() == b.classId() ? 0.6 : 0.98));
        }
        boxes = withoutPageSizedImages(boxes, picture).stream()
                .map(box -> box.clipped(picture.width(), picture.height()))
                .filter(box -> box.isRotated() || box.area(0) > 0)
                .toList();
        return new Detections(boxes, labels);
    }

    /** Models from before Paddle 2 have the source's size in a three-wide {@code im_shape}; later ones the frame's. */
    private static Tensor sizes(TensorSpec input, Picture source, Frame frame) {
        double[] values = switch (input.name()) {
            case "scale_factor" -> new double[] {frame.scaleY(), frame.scaleX()};
            case "im_size" -> new double[] {source.height(), source.width()};
            case "im_info" -> new double[] {frame.height(), frame.width(), frame.scaleX()};
            default ->
                input.shape().get(1) == 3
                        ? new double[] {source.height(), source.width(), 1}
                        : new double[] {frame.height(), frame.width()};
        };
        Tensor tensor = Tensor.zeros(input.dtype(), 1, values.length);
        IntStream.range(0, values.length).forEach(i -> tensor.setDouble(i, values[i]));
        return tensor;
    }

    /** In the source's pixels. A model that is told no sizes, such as an early SSD, gives fractions of its input. */
    private List<Box> boxesOf(List<Tensor> outputs, Prepared prepared) {
        int width = prepared.tensor().dim(3);
        int height = prepared.tensor().dim(2);
        double x = 1 / prepared.frame().scaleX();
        double y = 1 / prepared.frame().scaleY();
        if (head != null) {
            return head.decode(outputs, width, height).stream()
                    .map(box -> box.scaled(x, y))
                    .toList();
        }
        List<Box> rows = rowsOf(outputs.get(rowsOutput));
        return sizeInputs.isEmpty()
                ? rows.stream().map(box -> box.scaled(width * x, height * y)).toList()
                : rows;
    }

    private static List<Box> rowsOf(Tensor rows) {
        // An early NMS says "nothing" with a single -1.
        if (rows.size() <= 1) {
            return List.of();
        }
        int length = rows.dim(-1);
        if (!ROW_LENGTHS.contains((long) length)) {
            throw ModelConfig.misfit("The output %s is not rows of class, score and corners.".formatted(rows));
        }
        double[] values = rows.toDoubleArray();
        return IntStream.iterate(0, at -> at < values.length, at -> at + length)
                .mapToObj(at -> new Box(
                        (int) values[at], (float) values[at + 1], Arrays.copyOfRange(values, at + 2, at + length)))
                .toList();
    }

    /** Layout models often call the whole page an "image". PaddleX drops such a box unless it is all there is. */
    private List<Box> withoutPageSizedImages(List<Box> boxes, Picture page) {
        int imageClass = labels.indexOf("image");
        double largest = (page.width() > page.height() ? 0.82 : 0.93) * page.width() * page.height();
        List<Box> rest = boxes.stream()
                .filter(box -> box.classId() != imageClass
                        || box.isRotated()
                        || box.clipped(page.width(), page.height()).area(0) <= largest)
                .toList();
        return rest.isEmpty() ? boxes : rest;
    }

    private static boolean holdsRows(TensorSpec output) {
        return output.dtype().isFloat()
                && output.shape().size() == 2
                && ROW_LENGTHS.contains(output.shape().get(1));
    }
}
