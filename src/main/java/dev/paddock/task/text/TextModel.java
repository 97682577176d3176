package dev.paddock.task.text;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.Options;
import dev.paddock.task.Ranking;
import dev.paddock.task.Runner;
import dev.paddock.task.TextTask;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.text.TextEncoder.Encoded;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Labels or embeds texts, from a model's first output. Each runs alone, unpadded, so others cannot change its answer. */
public final class TextModel implements TextTask {
    /** An output with no labels is taken for an embedding if it is at least this wide, or as wide as the model. */
    private static final int NARROWEST_EMBEDDING = 128;

    private static final int TEXTS_AT_ONCE = 64;

    private final TaskKind kind;
    private final TextEncoder encoder;
    private final List<String> labels;
    private final boolean perToken;
    /** The {@code problem_type} of {@code config.json}. */
    private final String problem;

    private TextModel(TaskKind kind, TextEncoder encoder, List<String> labels, boolean perToken, String problem) {
        this.kind = kind;
        this.encoder = encoder;
        this.labels = labels;
        this.perToken = perToken;
        this.problem = problem;
    }

    /** With no {@code wanted} task, the output's shape and the labels decide. */
    public static TextModel of(
            @Nullable TaskKind wanted, ModelConfig config, List<TensorSpec> inputs, List<TensorSpec> outputs) {
        TextEncoder encoder = new TextEncoder(config, inputs);
        List<Long> shape = outputs.get(0).shape();
        if (!outputs.get(0).dtype().isFloat() || shape.size() < 2 || shape.size() > 3) {
            throw ModelConfig.misfit("The first output, '%s', is neither scores nor vectors."
                    .formatted(outputs.get(0).name()));
        }
        long width = shape.get(shape.size() - 1);
        Section settings = TextEncoder.json(config, "config.json");
        List<String> labels = config.labels();
        if (labels.isEmpty()) {
            labels = namedIn(settings.section("id2label"), width);
        }
        boolean scores = wanted == null
                ? !labels.isEmpty() || (width < NARROWEST_EMBEDDING && width != settings.integer("hidden_size", 0))
                : wanted == TaskKind.TEXT_CLASSIFICATION;
        if (!scores) {
            return new TextModel(TaskKind.TEXT_EMBEDDING, encoder, List.of(), shape.size() == 3, "");
        }
        if (shape.size() == 3) {
            throw ModelConfig.misfit("The model scores each token, which is not supported.");
        }
        Ranking.requireFit(labels, width);
        return new TextModel(TaskKind.TEXT_CLASSIFICATION, encoder, labels, false, settings.text("problem_type", ""));
    }

    /** Every saved configuration has two placeholder names, so names that do not fit are no fault. */
    private static List<String> namedIn(Section names, long classes) {
        List<String> labels = IntStream.range(0, names.keys().size())
                .mapToObj(id -> names.text(String.valueOf(id), String.valueOf(id)))
                .toList();
        return labels.size() == classes ? labels : List.of();
    }

    @Override
    public TaskKind kind() {
        return kind;
    }

    @Override
    public List<String> labels() {
        return labels;
    }

    @Override
    public List<String> options() {
        if (kind == TaskKind.TEXT_CLASSIFICATION) {
            return isMultiLabel() ? List.of("max_length", "topk", "threshold") : List.of("max_length", "topk");
        }
        return perToken ? List.of("max_length", "normalize", "pooling") : List.of("max_length", "normalize");
    }

    @Override
    public List<Map<String, Object>> predict(List<Text> texts, Runner model, Options options) {
        int length = encoder.lengthFor(options);
        List<Map<String, Object>> results = new ArrayList<>();
        for (int first = 0; first < texts.size(); first += TEXTS_AT_ONCE) {
            List<Encoded> encoded = texts.subList(first, Math.min(texts.size(), first + TEXTS_AT_ONCE)).stream()
                    .map(text -> encoder.encode(text, length))
                    .toList();
            model.runEach(encoded.stream().map(Encoded::inputs).toList(), outputs -> {
                Tensor output = outputs.get(0);
                model.reserve((results.size() + 1) * (512 + 16L * output.dim(-1)));
                results.add(resultOf(output, encoded.get(results.size() % TEXTS_AT_ONCE), options));
            });
        }
        return results;
    }

    private Map<String, Object> resultOf(Tensor output, Encoded text, Options options) {
        Map<String, Object> fields = new LinkedHashMap<>();
        if (kind == TaskKind.TEXT_EMBEDDING) {
            fields.put("embedding", embedding(output, text.tokens(), options));
        } else {
            int count = options.integer("topk", isMultiLabel() ? Integer.MAX_VALUE : 1, 1, Integer.MAX_VALUE);
            double least = isMultiLabel() ? options.number("threshold", 0.5, 0, 1) : Double.NEGATIVE_INFINITY;
            fields.putAll(Ranking.of(scores(output.toDoubleArray()), count, least, labels)
                    .fields());
        }
        fields.put("tokens", text.tokens());
        fields.put("truncated", text.truncated());
        return fields;
    }

    private boolean isMultiLabel() {
        return problem.equals("multi_label_classification");
    }

    /** Exports differ in whether they end in a softmax; one whose output is a distribution already gets no second. */
    private double[] scores(double[] output) {
        if (problem.equals("regression")) {
            return output;
        }
        if (isMultiLabel() || output.length == 1) {
            return DoubleStream.of(output)
                    .map(logit -> 1 / (1 + Math.exp(-logit)))
                    .toArray();
        }
        if (DoubleStream.of(output).allMatch(value -> value >= 0)
                && Math.abs(DoubleStream.of(output).sum() - 1) < 1e-5) {
            return output;
        }
        double largest = DoubleStream.of(output).max().orElse(0);
        double total =
                DoubleStream.of(output).map(logit -> Math.exp(logit - largest)).sum();
        return DoubleStream.of(output)
                .map(logit -> Math.exp(logit - largest) / total)
                .toArray();
    }

    private float[] embedding(Tensor output, int tokens, Options options) {
        int width = output.dim(-1);
        boolean mean =
                perToken && options.choice("pooling", "mean", "mean", "cls").equals("mean");
        int rows = mean ? Math.min(tokens, output.dim(1)) : 1;
        double[] sums = new double[width];
        for (int i = 0; i < rows * width; i++) {
            sums[i % width] += output.getDouble(i);
        }
        double norm = Math.sqrt(DoubleStream.of(sums).map(sum -> sum * sum).sum());
        if (!Double.isFinite(norm)) {
            throw Ranking.notFinite();
        }
        double divisor = options.flag("normalize", false) && norm > 0 ? norm : rows;
        float[] vector = new float[width];
        for (int i = 0; i < width; i++) {
            vector[i] = (float) (sums[i] / divisor);
        }
        return vector;
    }
}
