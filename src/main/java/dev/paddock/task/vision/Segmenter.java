package dev.paddock.task.vision;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.Answer;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Ranking;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import dev.paddock.task.vision.Preprocessor.Prepared;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Gives each pixel a class, from a model's map of classes or its planes of scores. */
public final class Segmenter implements PictureTask {
    private static final int SIZE_DIVISOR = 32;

    private final ImageInput input;
    private final Preprocessor steps;
    private final List<String> labels;

    public Segmenter(ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        this.input = ImageInput.alone(inputs);
        this.steps = Steps.of(TaskKind.SEMANTIC_SEGMENTATION, config, input);
        this.labels = config.labels();
        TensorSpec output = outputs.get(0);
        int rank = output.shape().size();
        if (rank != 4 && (rank != 3 || output.dtype().isFloat())) {
            throw ModelConfig.misfit(("Segmentation gives classes of shape [1, height, width] or scores of shape"
                            + " [1, classes, height, width], but the model gives %s.")
                    .formatted(ImageInput.describe(outputs)));
        }
        if (output.dtype().isFloat() && output.shape().get(1) > 1) {
            Ranking.requireFit(labels, output.shape().get(1));
        }
    }

    @Override
    public TaskKind kind() {
        return TaskKind.SEMANTIC_SEGMENTATION;
    }

    @Override
    public List<String> labels() {
        return labels;
    }

    @Override
    public List<String> options() {
        return List.of("mask");
    }

    @Override
    public Answer predict(Picture picture, Runner model, Options options) {
        return segment(
                steps,
                picture,
                model,
                options.choice("mask", "array", "array", "png").equals("png"));
    }

    /** As with PaddleX's {@code target_size}: fitted inside it, then up to multiples of 32; -1 keeps the size. */
    public Answer segment(Picture picture, Runner model, int width, int height) {
        boolean keep = width == -1 && height == -1;
        if (!keep && (width < 1 || height < 1)) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The target size cannot be %s by %s.".formatted(width, height),
                    "Give positive sizes, or -1 to keep the picture's.");
        }
        Preprocessor.Reshaping fit = (frame, memory) ->
                frame.scaled(frame.factorToFit(width, height), SIZE_DIVISOR, Interpolation.LINEAR, memory);
        return segment(steps.reshapedBy(keep ? List.of() : List.of(fit)), picture, model, false);
    }

    private Answer segment(Preprocessor how, Picture picture, Runner model, boolean asPng) {
        Prepared prepared = how.prepare(picture, model);
        Tensor output = model.run(Map.of(input.name(), prepared.tensor())).get(0);
        // PaddleX 1 keeps a trailing axis of one on its map of classes.
        boolean planar = output.dtype().isFloat() || (output.rank() == 4 && output.dim(3) != 1);
        int height = output.dim(planar ? 2 : 1);
        int width = output.dim(planar ? 3 : 2);
        model.reserve(6L * width * height + (asPng ? 4L * picture.width() * picture.height() : 0));
        char[] classes = output.dtype().isFloat() ? bestPlanes(output) : classesOf(output);
        Frame frame = prepared.frame();
        int[] columns =
                sources(picture.width(), frame.width(), prepared.tensor().dim(3), width);
        int[] rows = sources(picture.height(), frame.height(), prepared.tensor().dim(2), height);
        return new Mask(classes, width, columns, rows, labels, asPng);
    }

    /** For each pixel along a side of the source, its place in a map that spans the padded frame. */
    private static int[] sources(int source, int frame, int padded, int map) {
        int unpadded = Math.max(1, (int) Math.rint((double) map * frame / padded));
        return Resize.nearest(unpadded, source, (double) source / unpadded);
    }

    private static char[] classesOf(Tensor map) {
        char[] classes = new char[map.size()];
        for (int i = 0; i < classes.length; i++) {
            long id = map.getLong(i);
            if (id != (char) id) {
                throw ModelConfig.misfit("The model gave a pixel the class %s.".formatted(id));
            }
            classes[i] = (char) id;
        }
        return classes;
    }

    /** A single plane is the probability of class 1. */
    private static char[] bestPlanes(Tensor scores) {
        int pixels = scores.dim(2) * scores.dim(3);
        char[] classes = new char[pixels];
        float[] best = new float[pixels];
        boolean single = scores.dim(1) == 1;
        Arrays.fill(best, single ? 0.5f : Float.NEGATIVE_INFINITY);
        for (int plane = 0; plane < scores.dim(1); plane++) {
            for (int i = 0; i < pixels; i++) {
                float score = (float) scores.getDouble(plane * pixels + i);
                if (score > best[i]) {
                    best[i] = score;
                    classes[i] = (char) (single ? 1 : plane);
                } else if (Float.isNaN(score)) {
                    throw Ranking.notFinite();
                }
            }
        }
        return classes;
    }
}
