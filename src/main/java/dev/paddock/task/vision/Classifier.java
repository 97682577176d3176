package dev.paddock.task.vision;

import dev.paddock.engine.ExplainOptions;
import dev.paddock.engine.Explainer;
import dev.paddock.engine.TensorSpec;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Ranking;
import dev.paddock.task.Runner;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Picture;
import dev.paddock.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Ranks a picture's classes by the model's output as it is, with no softmax added. */
public final class Classifier implements PictureTask {
    private static final int DEFAULT_COUNT = 5;

    private final ImageInput input;
    private final Preprocessor steps;
    private final List<String> labels;
    private final int output;
    private final String outputName;
    private final boolean multiLabel;
    private final int count;
    private final double threshold;

    public Classifier(ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        this.input = ImageInput.alone(inputs);
        this.steps = Steps.of(TaskKind.IMAGE_CLASSIFICATION, config, input);
        this.labels = config.labels();
        this.output = IntStream.range(0, outputs.size())
                .filter(i -> holdsScores(outputs.get(i)))
                .boxed()
                .min(Comparator.comparing(i -> classesOf(outputs.get(i)) != labels.size()))
                .orElseThrow(() ->
                        ModelConfig.misfit("A classifier gives floats of shape [1, classes], but the model gives %s."
                                .formatted(ImageInput.describe(outputs))));
        this.outputName = outputs.get(output).name();
        Ranking.requireFit(labels, classesOf(outputs.get(output)));
        this.multiLabel = config.post().name().equals("MultiLabelThreshOutput");
        this.count = config.post().integer("topk", multiLabel ? Integer.MAX_VALUE : DEFAULT_COUNT);
        this.threshold = multiLabel ? config.post().number("threshold", 0.5) : Double.NEGATIVE_INFINITY;
        if (count < 1) {
            throw config.post().invalid("topk", "at least 1");
        }
    }

    @Override
    public TaskKind kind() {
        return TaskKind.IMAGE_CLASSIFICATION;
    }

    @Override
    public List<String> labels() {
        return labels;
    }

    @Override
    public List<String> options() {
        return multiLabel ? List.of("topk", "threshold") : List.of("topk");
    }

    @Override
    public Classification predict(Picture picture, Runner model, Options options) {
        int most = options.integer("topk", count, 1, Integer.MAX_VALUE);
        double least = options.number("threshold", threshold, 0, 1);
        return read(model.run(prepare(picture, model)), most, least);
    }

    /** The model's inputs, for a caller that runs it itself and hands the outputs to {@link #read}. */
    public Map<String, Tensor> prepare(Picture picture, Runner memory) {
        return Map.of(input.name(), steps.prepare(picture, memory).tensor());
    }

    public Classification read(List<Tensor> outputs) {
        return read(outputs, count, threshold);
    }

    /** The picture under a heat map of how much each part of it moves the best class's score. */
    public Picture saliency(Picture picture, Runner memory, Explainer explainer) {
        Preprocessor.Prepared prepared = steps.prepare(picture, memory);
        ExplainOptions what = ExplainOptions.defaults().withOutput(outputName);
        Tensor gradient = explainer
                .saliency(Map.of(input.name(), prepared.tensor()), what)
                .attributions();
        return new HeatMap(gradient).over(picture, prepared.frame());
    }

    private Classification read(List<Tensor> outputs, int most, double least) {
        Tensor scores = outputs.get(output);
        Ranking.requireFit(labels, scores.size());
        return new Classification(Ranking.of(scores.toDoubleArray(), most, least, labels));
    }

    private static boolean holdsScores(TensorSpec output) {
        List<Long> shape = output.shape();
        return output.dtype().isFloat()
                && shape.size() >= 2
                && shape.stream().skip(2).allMatch(size -> size == 1);
    }

    private static long classesOf(TensorSpec output) {
        return output.shape().get(1);
    }
}
