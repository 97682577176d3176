package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What an {@link Explainer} is to explain, and how. Immutable. */
public final class ExplainOptions {
    private static final int MOST_STEPS = 1024;
    private static final ExplainOptions DEFAULTS = new ExplainOptions(null, null, -1, 32);

    private final @Nullable String input;
    private final @Nullable String output;
    private final int classIndex;
    private final int steps;

    private ExplainOptions(@Nullable String input, @Nullable String output, int classIndex, int steps) {
        this.input = input;
        this.output = output;
        this.classIndex = classIndex;
        this.steps = steps;
    }

    /** The first float input, the first float output, the class that scores highest, and 32 steps. */
    public static ExplainOptions defaults() {
        return DEFAULTS;
    }

    /** The input whose elements get the credit. */
    public ExplainOptions withInput(String name) {
        return new ExplainOptions(name, output, classIndex, steps);
    }

    /** The output whose last axis holds the classes' scores. */
    public ExplainOptions withOutput(String name) {
        return new ExplainOptions(input, name, classIndex, steps);
    }

    public ExplainOptions withClass(int index) {
        if (index < 0) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST, "The class " + index + " is negative.", "Count classes from 0.");
        }
        return new ExplainOptions(input, output, index, steps);
    }

    /** How many gradients are integrated. */
    public ExplainOptions withSteps(int count) {
        if (count < 1 || count > MOST_STEPS) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "Gradients cannot be integrated in " + count + " steps.",
                    "Choose from 1 to " + MOST_STEPS + " steps.");
        }
        return new ExplainOptions(input, output, classIndex, count);
    }

    Optional<String> input() {
        return Optional.ofNullable(input);
    }

    Optional<String> output() {
        return Optional.ofNullable(output);
    }

    OptionalInt classIndex() {
        return classIndex < 0 ? OptionalInt.empty() : OptionalInt.of(classIndex);
    }

    int steps() {
        return steps;
    }
}
