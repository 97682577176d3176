package dev.paddock.conformance;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Loads a case's model and makes its runs. The first thing that differs from Paddle is an {@link AssertionError}. */
final class Examiner {
    static final Duration RUN_TIMEOUT = Duration.ofSeconds(20);

    private final Engine engine;
    private final Path scratch;
    private final String device;

    Examiner(Engine engine, Path scratch) {
        this(engine, scratch, "cpu");
    }

    Examiner(Engine engine, Path scratch, String device) {
        this.device = device;
        this.engine = engine;
        this.scratch = scratch;
    }

    void examine(Case subject) throws IOException {
        List<ModelFile> files = subject.modelFiles(scratch);
        Optional<Model> loaded = attempt(
                "load",
                subject.facts(),
                () -> engine.load(files, subject.settings().withDevice(device)));
        if (loaded.isPresent()) {
            try (Model model = loaded.get()) {
                int number = 0;
                for (JsonNode run : subject.facts().get("runs")) {
                    examineRun("run " + number++, model, subject, run);
                }
            }
        }
    }

    private static void examineRun(String step, Model model, Case subject, JsonNode run) throws IOException {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (JsonNode entry : run.get("inputs")) {
            inputs.put(entry.get("name").asString(), subject.tensor(entry));
        }
        List<String> names = run.path("outputs").findValuesAsString("name");
        RunOptions options = RunOptions.defaults()
                .withTimeout(RUN_TIMEOUT)
                .withOutputs(run.path("by_name").asBoolean(false) ? names : List.of());
        Optional<List<NamedTensor>> answer = attempt(step, run, () -> model.run(inputs, options));
        if (answer.isEmpty()) {
            return;
        }
        List<String> gotNames = answer.get().stream().map(NamedTensor::name).toList();
        if (!gotNames.equals(names)) {
            throw new AssertionError("%s: expected outputs %s, got %s".formatted(step, names, gotNames));
        }
        for (int i = 0; i < names.size(); i++) {
            JsonNode entry = run.get("outputs").get(i);
            compare(step + ": " + names.get(i), answer.get().get(i).tensor(), entry, subject.tensor(entry));
        }
    }

    private static void compare(String place, Tensor got, JsonNode entry, Tensor want) {
        if (got.dtype() != want.dtype() || !Arrays.equals(got.shape(), Case.shape(entry))) {
            throw new AssertionError("%s: expected %s %s, got %s"
                    .formatted(place, want.dtype(), Arrays.toString(Case.shape(entry)), got));
        }
        Distance distance = Distance.between(got, Case.stride(entry), want);
        double tolerance = entry.get("tolerance").asDouble();
        if (distance.error() > tolerance) {
            int index = distance.worst() * Case.stride(entry);
            throw new AssertionError("%s: error %.2g, allowed %.2g; element %s of %s is %s, expected %s"
                    .formatted(
                            place,
                            distance.error(),
                            tolerance,
                            index,
                            got,
                            element(got, index),
                            element(want, distance.worst())));
        }
    }

    private static String element(Tensor tensor, int index) {
        return tensor.dtype().isFloat()
                ? "%.7g".formatted(tensor.getDouble(index))
                : Long.toString(tensor.getLong(index));
    }

    /** The step's result, or nothing if it was refused as the {@code refusal} of {@code holder} asks. */
    private static <T> Optional<T> attempt(String step, JsonNode holder, Supplier<T> action) {
        List<String> words = Case.strings(holder.path("refusal"));
        String wish = holder.has("refusal") ? "expected a refusal that names " + words + ", got " : "";
        T result;
        try {
            result = action.get();
        } catch (PaddockException fault) {
            String text = (fault.detail() + " " + fault.remedy()).toLowerCase(Locale.ROOT);
            if (holder.has("refusal")
                    && fault.code().fault() == ErrorCode.Fault.USER
                    && words.stream().allMatch(word -> text.contains(word.toLowerCase(Locale.ROOT)))) {
                return Optional.empty();
            }
            throw new AssertionError("%s: %s%s %s".formatted(step, wish, fault.code(), fault.getMessage()), fault);
        } catch (RuntimeException fault) {
            throw new AssertionError("%s: %s%s".formatted(step, wish, fault), fault);
        }
        if (holder.has("refusal")) {
            if (result instanceof Model model) {
                model.close();
            }
            throw new AssertionError("%s: %snone".formatted(step, wish));
        }
        return Optional.of(result);
    }
}
