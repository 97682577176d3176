package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;

/**
 * Credits a class's score to the elements of an input, by their gradients. The classes lie along an output's last axis.
 * What is explained is the sum of one score from each row, so the items of a batch are explained side by side.
 */
public final class Explainer {
    private final Model model;
    private final BiFunction<Map<String, Tensor>, RunOptions, List<NamedTensor>> runner;

    public Explainer(Model model) {
        this(model, model::run);
    }

    /** An explanation takes several runs of the model. The {@code runner} makes each, and may queue it or limit its time. */
    public Explainer(Model model, BiFunction<Map<String, Tensor>, RunOptions, List<NamedTensor>> runner) {
        this.model = model;
        this.runner = runner;
    }

    /** The magnitude of the score's gradient. */
    public Explanation saliency(Map<String, Tensor> inputs, ExplainOptions options) {
        Question question = new Question(inputs, options);
        Tensor gradient = question.gradientAt(question.x);
        return new Explanation(
                like(gradient, i -> Math.abs(gradient.getDouble(i))),
                question.classes,
                question.scores,
                Optional.empty());
    }

    /** Integrated gradients from a baseline of zeros. */
    public Explanation integratedGradients(Map<String, Tensor> inputs, ExplainOptions options) {
        Question question = new Question(inputs, options);
        return integrate(question, like(question.x, i -> 0), options.steps());
    }

    /** The mean gradient on the straight way from the baseline to the input, times their difference. */
    public Explanation integratedGradients(Map<String, Tensor> inputs, Tensor baseline, ExplainOptions options) {
        Question question = new Question(inputs, options);
        if (baseline.dtype() != question.x.dtype() || !baseline.hasShapeOf(question.x)) {
            throw bad(
                    "The baseline is %s, but the input '%s' is %s.".formatted(baseline, question.input, question.x),
                    "Give it the input's type and shape.");
        }
        return integrate(question, baseline, options.steps());
    }

    /** By the midpoint rule, which also keeps off the baseline itself, where a network of ReLUs has no gradient. */
    private static Explanation integrate(Question question, Tensor baseline, int steps) {
        Tensor baselineScores = question.scoresAt(baseline);
        IntToDoubleFunction way = i -> question.x.getDouble(i) - baseline.getDouble(i);
        double[] total = new double[baseline.size()];
        for (int step = 0; step < steps; step++) {
            double along = (step + 0.5) / steps;
            Tensor gradient =
                    question.gradientAt(like(baseline, i -> baseline.getDouble(i) + along * way.applyAsDouble(i)));
            Arrays.setAll(total, i -> total[i] + gradient.getDouble(i));
        }
        return new Explanation(
                like(baseline, i -> total[i] / steps * way.applyAsDouble(i)),
                question.classes,
                question.scores,
                Optional.of(baselineScores));
    }

    /** The input, the output and the classes, as one run on the given inputs settles them. */
    private final class Question {
        final String input;
        final Tensor x;
        final Tensor classes;
        final Tensor scores;
        private final Map<String, Tensor> inputs;
        private final String output;
        private final int width;
        /** Ones at the chosen classes. */
        private final Tensor cotangent;

        Question(Map<String, Tensor> inputs, ExplainOptions options) {
            this.inputs = inputs;
            input = choose(model.inputs(), options.input(), "input");
            output = choose(model.outputs(), options.output(), "output");
            if (model.outputs().stream().anyMatch(spec -> inputs.containsKey(spec.name() + Gradients.SUFFIX))) {
                throw bad(
                        "An explanation takes no cotangents.",
                        "Leave out the inputs that end in " + Gradients.SUFFIX + ".");
            }
            Tensor all = run(inputs, output);
            x = Objects.requireNonNull(inputs.get(input));
            width = all.rank() == 0 ? 1 : all.dim(-1);
            if (options.classIndex().orElse(0) >= width) {
                throw bad(
                        "The output '%s' has %s classes, so there is no class %s."
                                .formatted(output, width, options.classIndex().orElse(0)),
                        "Choose a class along its last axis, counting from 0.");
            }
            classes = Tensor.zeros(DType.INT64, Arrays.copyOf(all.shape(), Math.max(0, all.rank() - 1)));
            cotangent = Tensor.zeros(all.dtype(), all.shape());
            for (int row = 0; row < classes.size(); row++) {
                int chosen = options.classIndex().orElse(highest(all, row * width));
                classes.setLong(row, chosen);
                cotangent.setDouble(row * width + chosen, 1);
            }
            scores = chosenOf(all);
        }

        Tensor gradientAt(Tensor point) {
            Map<String, Tensor> changed = inputsAt(point);
            changed.put(output + Gradients.SUFFIX, cotangent);
            return run(changed, input + Gradients.SUFFIX);
        }

        Tensor scoresAt(Tensor point) {
            Tensor all = run(inputsAt(point), output);
            if (!all.hasShapeOf(cotangent)) {
                throw bad(
                        "The output '%s' is %s at the baseline, but %s at the input.".formatted(output, all, cotangent),
                        "Choose an output whose shape does not depend on the data, or use saliency.");
            }
            return chosenOf(all);
        }

        private Map<String, Tensor> inputsAt(Tensor point) {
            Map<String, Tensor> changed = new HashMap<>(inputs);
            changed.put(input, point);
            return changed;
        }

        private int highest(Tensor all, int first) {
            int best = 0;
            for (int i = 1; i < width; i++) {
                best = all.getDouble(first + i) > all.getDouble(first + best) ? i : best;
            }
            return best;
        }

        private Tensor chosenOf(Tensor all) {
            return like(
                    Tensor.zeros(all.dtype(), classes.shape()),
                    row -> all.getDouble(row * width + (int) classes.getLong(row)));
        }
    }

    private Tensor run(Map<String, Tensor> inputs, String output) {
        return runner.apply(inputs, RunOptions.defaults().withOutputs(List.of(output)))
                .get(0)
                .tensor();
    }

    private static String choose(List<TensorSpec> specs, Optional<String> asked, String kind) {
        List<String> floats = specs.stream()
                .filter(spec -> spec.dtype().isFloat())
                .map(TensorSpec::name)
                .toList();
        if (floats.isEmpty()) {
            throw bad(
                    "The model has no float " + kind + " to explain.",
                    "Load it with the '" + kind + "s' setting cut at a float value, such as an embedding.");
        } else if (asked.isPresent() && !floats.contains(asked.get())) {
            throw bad("The model has no float " + kind + " '" + asked.get() + "'.", "Choose one of " + floats + ".");
        }
        return asked.orElse(floats.get(0));
    }

    private static Tensor like(Tensor model, IntToDoubleFunction element) {
        Tensor result = Tensor.zeros(model.dtype(), model.shape());
        for (int i = 0; i < result.size(); i++) {
            result.setDouble(i, element.applyAsDouble(i));
        }
        return result;
    }

    private static PaddockException bad(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_INPUT, detail, remedy);
    }
}
