package dev.paddock.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.PreparedRun;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * Checks that a case which is judged batchable answers to the bit the same, merged or alone. As a program, it prints the
 * verdict of every case under some folders.
 */
final class MergeTrial {
    private static final Runnable UNINTERRUPTED = () -> {};

    /** @param merges how many batches were compared */
    record Outcome(Optional<String> whyAlone, int merges) {}

    private MergeTrial() {}

    static Outcome of(Engine engine, Case subject, Path scratch) throws IOException {
        if (subject.facts().has("refusal")) {
            return new Outcome(Optional.of("It is refused."), 0);
        }
        try (Model model = engine.load(subject.modelFiles(scratch), freeBatchAxes(engine, subject, scratch))) {
            int merges = 0;
            for (JsonNode run : subject.facts().get("runs")) {
                if (model.whyUnbatchable().isEmpty() && !run.has("refusal")) {
                    Map<String, Tensor> inputs = new LinkedHashMap<>();
                    for (JsonNode entry : run.get("inputs")) {
                        inputs.put(entry.get("name").asString(), subject.tensor(entry));
                    }
                    merges += compare(model, inputs);
                }
            }
            return new Outcome(model.whyUnbatchable(), merges);
        }
    }

    /** Most cases fix their shapes. Freeing the first axes puts their operators before the proof too. */
    private static Settings freeBatchAxes(Engine engine, Case subject, Path scratch) throws IOException {
        Settings settings = subject.settings();
        Map<String, List<Long>> shapes = new LinkedHashMap<>();
        try (Model model = engine.load(subject.modelFiles(scratch), settings)) {
            for (TensorSpec input : model.inputs()) {
                if (!input.shape().isEmpty() && input.shape().get(0) < 0) {
                    return settings;
                }
                if (!input.shape().isEmpty()) {
                    shapes.put(input.name(), new ArrayList<>(input.shape()));
                    shapes.get(input.name()).set(0, -1L);
                }
            }
        }
        try {
            engine.load(subject.modelFiles(scratch), settings.withShapes(shapes))
                    .close();
            return settings.withShapes(shapes);
        } catch (PaddockException needsItsShapes) {
            return settings;
        }
    }

    private static int compare(Model model, Map<String, Tensor> recorded) {
        List<String> names = new ArrayList<>();
        for (TensorSpec output : model.outputs()) {
            names.add(output.name());
            IntStream.range(0, output.lodLevels())
                    .forEach(level -> names.add(output.name() + (level == 0 ? ".lod" : ".lod." + level)));
        }
        SplittableRandom random = new SplittableRandom(7);
        List<PreparedRun> runs = new ArrayList<>();
        List<List<NamedTensor>> alone = new ArrayList<>();
        for (int request = 0; request < 4; request++) {
            try {
                PreparedRun run = model.prepare(
                        request == 0 ? recorded : vary(model, recorded, request == 2, random),
                        RunOptions.defaults().withOutputs(names));
                if (run.mergeKey().isPresent()
                        && (runs.isEmpty() || run.mergeKey().equals(runs.get(0).mergeKey()))) {
                    alone.add(run.run(UNINTERRUPTED));
                    runs.add(run);
                }
            } catch (PaddockException unsuitable) {
                assertThat(unsuitable.code().fault()).isEqualTo(ErrorCode.Fault.USER);
            }
        }
        if (runs.size() < 2) {
            return 0;
        }
        List<List<NamedTensor>> merged = runs.get(0).runWith(runs.subList(1, runs.size()), UNINTERRUPTED);
        for (int request = 0; request < runs.size(); request++) {
            for (int output = 0; output < names.size(); output++) {
                requireEqual(
                        "request %s, %s".formatted(request, names.get(output)),
                        merged.get(request).get(output).tensor(),
                        alone.get(request).get(output).tensor());
            }
        }
        return 1;
    }

    /** Shuffles the elements, which keeps ids valid, and scales floats. It may also keep just the first row. */
    private static Map<String, Tensor> vary(
            Model model, Map<String, Tensor> recorded, boolean oneRow, SplittableRandom random) {
        Map<String, Tensor> inputs = new LinkedHashMap<>(recorded);
        for (TensorSpec spec : model.inputs()) {
            Tensor source = Objects.requireNonNull(recorded.get(spec.name()));
            if (spec.shape().isEmpty() || spec.shape().get(0) >= 0 || source.size() == 0) {
                continue;
            }
            int[] shape = source.shape();
            if (oneRow) {
                shape[0] = 1;
                inputs.keySet().removeIf(name -> name.startsWith(spec.name() + ".lod"));
            }
            Tensor varied = Tensor.zeros(source.dtype(), shape);
            for (int i = 0; i < varied.size(); i++) {
                int from = random.nextInt(source.size());
                if (source.dtype().isFloat()) {
                    varied.setDouble(i, source.getDouble(from) * random.nextDouble(0.5, 1));
                } else {
                    varied.setLong(i, source.getLong(from));
                }
            }
            inputs.put(spec.name(), varied);
        }
        return inputs;
    }

    private static void requireEqual(String place, Tensor merged, Tensor alone) {
        assertThat(merged).as(place).hasToString(alone.toString());
        for (int i = 0; i < alone.size(); i++) {
            Object got = Array.get(merged.array(), i);
            Object wanted = Array.get(alone.array(), i);
            if (!got.equals(wanted)) {
                throw new AssertionError("%s: element %s is %s merged, and %s alone".formatted(place, i, got, wanted));
            }
        }
    }

    public static void main(String[] roots) throws IOException {
        Path scratch = Files.createTempDirectory("paddock-merges");
        try (Engine engine = Engine.builder().scratchFolder(scratch).build()) {
            for (String root : roots) {
                for (Path folder : Case.foldersUnder(Path.of(root))) {
                    String verdict;
                    try {
                        Outcome outcome = of(engine, new Case(folder), scratch);
                        verdict = outcome.whyAlone().map("alone: "::concat).orElse("merged: " + outcome.merges());
                    } catch (AssertionError | RuntimeException failure) {
                        verdict = "FAILED: " + failure;
                    }
                    System.out.println(Case.nameOf(folder) + " " + verdict);
                }
            }
        } finally {
            Files.deleteIfExists(scratch.resolve("weights"));
            Files.delete(scratch);
        }
    }
}
