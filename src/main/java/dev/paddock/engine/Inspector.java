package dev.paddock.engine;

import dev.paddock.device.Backend;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SavedModel;
import dev.paddock.format.StoredParameter;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.ops.Lowerer;
import dev.paddock.ops.Support;
import dev.paddock.program.LikelyOutputs;
import dev.paddock.program.Names;
import dev.paddock.program.Operation;
import dev.paddock.program.Parameter;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Looks inside a saved model, as its settings cut it. Every answer is built afresh from the files, and nothing is
 * compiled. Any number of threads may use it at once.
 *
 * <p>What concerns the saved program works whatever operators it has, and whether or not it has outputs. What needs the
 * pruned or optimised program throws the {@link PaddockException} that loading would.
 */
public final class Inspector implements AutoCloseable {
    private final SavedModel saved;
    private final Settings settings;
    private final Backend backend;
    private final boolean ownsFiles;

    Inspector(SavedModel saved, Settings settings, Backend backend, boolean ownsFiles) {
        this.saved = saved;
        this.settings = settings;
        this.backend = backend;
        this.ownsFiles = ownsFiles;
    }

    /** The model's files, out of their archives, the nearest to its program first. They go when it is closed. */
    public List<ModelFile> files() {
        return saved.files().stream()
                .map(file -> new ModelFile(file.name(), file.content()))
                .toList();
    }

    /** What it takes to choose a cut. */
    public Overview overview() {
        Program program = saved.program();
        ProgramGraph graph = graph(Stage.SAVED);
        List<String> missing = (hasOutputs() ? pruned() : program)
                .allOperations().stream()
                        .filter(operation -> !Support.has(program.dialect(), operation))
                        .map(Operation::name)
                        .distinct()
                        .sorted()
                        .toList();
        boolean checkpoint = program.outputs().isEmpty();
        List<ProgramGraph.Port> feeds = graph.inputs().stream()
                .filter(input -> !(checkpoint && saved.isPersistent(input.name())))
                .toList();
        return new Overview(
                program.dialect().toString(),
                feeds,
                checkpoint ? LikelyOutputs.of(program) : List.of(),
                missing,
                graph);
    }

    public ProgramGraph graph(Stage stage) {
        return switch (stage) {
            case SAVED -> ProgramView.of(saved.program(), saved.program(), Map.of());
            case PRUNED -> {
                Program pruned = pruned();
                yield ProgramView.of(pruned, saved.program(), InferredTypes.of(pruned));
            }
            case OPTIMIZED -> {
                LoweredProgram lowered = Lowerer.lower(pruned());
                yield CoreView.of(lowered, backend.optimize(lowered.graph(), (pass, result) -> {}));
            }
        };
    }

    /** What each step from the saved program to the optimised one did, in order. */
    public List<PassEffect> passes() {
        return PassEffects.of(saved.program(), pruned(), backend);
    }

    /** Every parameter of the program that the files hold, in the program's order. It reads each of them twice. */
    public List<ParameterSummary> parameters() {
        Set<String> used = hasOutputs()
                ? pruned().parameters().stream().map(Parameter::name).collect(Collectors.toSet())
                : Set.of();
        List<ParameterSummary> summaries = new ArrayList<>();
        saved.parameters()
                .forEach((name, stored) -> summaries.add(Statistics.summarize(name, stored, used.contains(name))));
        return summaries;
    }

    /**
     * Writes a parameter as a {@code .npy} file, and leaves {@code out} open. Bfloat16 goes as its bits, in uint16.
     *
     * @throws PaddockException with {@code NOT_FOUND}, before anything is written, if there is none of that name
     */
    public void writeParameter(String name, OutputStream out) throws IOException {
        Map<String, StoredParameter> all = saved.parameters();
        StoredParameter parameter = all.get(name);
        if (parameter == null) {
            throw new PaddockException(
                    ErrorCode.NOT_FOUND,
                    "The model has no parameter '%s'.".formatted(name),
                    all.isEmpty()
                            ? "It has none at all."
                            : "Its parameters are %s.".formatted(Names.list(List.copyOf(all.keySet()))));
        }
        parameter.writeNpy(out);
    }

    /**
     * Writes the frozen, pruned program in the format that it came in, as {@code inference.json} or {@code
     * inference.pdmodel}, and its parameters, if any, as {@code inference.pdiparams}. Paddock need not support its
     * operators.
     *
     * @param folder is made if it is missing; files of those names in it are replaced
     * @return the files, the program first
     */
    public List<Path> export(Path folder) {
        Program pruned = pruned();
        try {
            // Refuses shapes and types that contradict each other, which Paddle would find only when it runs.
            Lowerer.lower(pruned);
        } catch (PaddockException refusal) {
            if (refusal.code() != ErrorCode.UNSUPPORTED_OPERATOR) {
                throw refusal;
            }
        }
        return saved.export(pruned, folder);
    }

    /** Deletes what {@link Engine#inspect} unpacked. A loaded model's inspector needs no closing. */
    @Override
    public void close() {
        if (ownsFiles) {
            saved.close();
        }
    }

    private boolean hasOutputs() {
        return !settings.outputs().isEmpty() || !saved.program().outputs().isEmpty();
    }

    private Program pruned() {
        return Surgery.prepare(saved.program(), settings.inputs(), settings.outputs(), settings.shapes());
    }

    /** How far a program has come on its way to being run. */
    public enum Stage {
        /** Paddle's operators, with the types that the file declares. */
        SAVED,
        /** Paddle's operators after freezing and cutting, with inferred types. */
        PRUNED,
        /** The engine's own operators, whose names and attributes may change with any release. */
        OPTIMIZED
    }
}
