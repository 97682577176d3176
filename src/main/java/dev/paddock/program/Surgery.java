package dev.paddock.program;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Turns a program as it was saved into the one that is served. */
public final class Surgery {
    private static final String IS_TEST = "is_test";

    private Surgery() {}

    /**
     * Freezes a program for inference, and prunes it to a cut.
     *
     * @param inputs each name to serve, and the value that it stands for; empty for the program's own feeds
     * @param outputs likewise; empty for the program's own fetches
     * @param shapes new shapes for inputs, by their served names
     */
    public static Program prepare(
            Program loaded, Map<String, String> inputs, Map<String, String> outputs, Map<String, List<Long>> shapes) {
        Program frozen = Verifier.verify(freeze(Verifier.verify(loaded, "as loaded")), "after freezing");
        ValueNames names = new ValueNames(frozen);
        List<Port> chosen = inputs.isEmpty() ? frozen.inputs() : ports(inputs, names::input);
        List<Port> wanted = outputs.isEmpty() ? frozen.outputs() : ports(outputs, names::output);
        if (wanted.isEmpty()) {
            throw noOutputs(frozen);
        }
        Program cut = Verifier.verify(cut(frozen, chosen, wanted, shapes), "after cutting");
        Program pruned = Verifier.verify(Pruner.prune(cut), "after pruning");
        requireFed(pruned, frozen.inputs());
        requireNothingClobbered(pruned);
        return pruned;
    }

    /** The values that a setting can name. */
    public static Set<Variable> namedValues(Program program) {
        return new ValueNames(program).all();
    }

    /** Whether freezing changes it. */
    public static boolean isTraining(Operation operation) {
        return !operation.attributes().getOrDefault(IS_TEST, true).equals(true);
    }

    private static List<Port> ports(Map<String, String> setting, Function<String, Variable> finder) {
        return setting.entrySet().stream()
                .map(entry -> new Port(entry.getKey(), finder.apply(entry.getValue())))
                .toList();
    }

    private static Program freeze(Program program) {
        Rewriter rewriter = new Rewriter(UnaryOperator.identity(), attributes -> {
            Map<String, Object> frozen = new LinkedHashMap<>(attributes);
            frozen.replace(IS_TEST, true);
            return frozen;
        });
        return program.with(
                program.inputs(), program.parameters(), rewriter.rewrite(program.operations()), program.outputs());
    }

    /** Each chosen input is a new value. The program's own stay behind them, so that pruning shows which are missed. */
    private static Program cut(Program program, List<Port> chosen, List<Port> wanted, Map<String, List<Long>> shapes) {
        requireKnownInputs(shapes.keySet(), chosen);
        Map<Variable, Variable> replacements = new HashMap<>();
        List<Port> inputs = new ArrayList<>();
        for (Port port : chosen) {
            Variable fed = port.variable().withType(inputType(port, shapes));
            if (replacements.put(port.variable(), fed) != null) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "The 'inputs' setting names the value '%s' twice.".formatted(port.variable()),
                        "Give each value one name.");
            }
            inputs.add(new Port(port.name(), fed));
        }
        inputs.addAll(program.inputs());
        UnaryOperator<Variable> use = variable -> replacements.getOrDefault(variable, variable);
        return program.with(
                inputs,
                program.parameters(),
                new Rewriter(use, UnaryOperator.identity()).rewrite(program.operations()),
                wanted.stream()
                        .map(port -> new Port(port.name(), use.apply(port.variable())))
                        .toList());
    }

    private static void requireKnownInputs(Set<String> reshaped, List<Port> inputs) {
        List<String> names = inputs.stream().map(Port::name).toList();
        Set<String> known = new HashSet<>(names);
        for (String name : reshaped) {
            if (!known.contains(name)) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "The 'shapes' setting names '%s', which is not an input.".formatted(name),
                        names.isEmpty()
                                ? "Leave it out."
                                : "Use the name of an input: %s.".formatted(Names.list(names)));
            }
        }
    }

    private static Declared inputType(Port input, Map<String, List<Long>> shapes) {
        List<Long> shape = shapes.get(input.name());
        if (shape == null || !(input.variable().type() instanceof Declared.Dense dense)) {
            return input.variable().type();
        }
        if (shape.stream().anyMatch(size -> size < -1 || size > Integer.MAX_VALUE)) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The 'shapes' setting gives '%s' the impossible shape %s.".formatted(input.name(), shape),
                    "Use sizes from 0 to %s, or -1 for a size that may vary.".formatted(Integer.MAX_VALUE));
        }
        return new Declared.Dense(dense.dtype(), List.copyOf(shape), dense.lodLevels());
    }

    private static void requireFed(Program pruned, List<Port> ownInputs) {
        Set<Port> own = new HashSet<>(ownInputs);
        List<Port> missed = pruned.inputs().stream().filter(own::contains).toList();
        if (!missed.isEmpty()) {
            throw missingFeed(pruned, missed);
        }
        for (Port input : pruned.inputs()) {
            Declared type = input.variable().type();
            if (!(type instanceof Declared.Dense)) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "Input '%s' is %s, which a request cannot carry."
                                .formatted(
                                        input.name(),
                                        type instanceof Declared.Opaque opaque
                                                ? opaque.description()
                                                : "a list of tensors"),
                        "Choose dense tensors with the 'inputs' setting.");
            }
        }
    }

    private static void requireNothingClobbered(Program pruned) {
        for (Operation operation : pruned.allOperations()) {
            if (operation.name().equals(Operation.CLOBBERED)) {
                throw new PaddockException(
                        ErrorCode.UNSUPPORTED_OPERATOR,
                        "Operator %s changes a tensor in place and then replaces it,".formatted(operation.origin())
                                + " while the program also reads it under another name.",
                        "Clone the tensor before the loop, and export the model again.");
            }
        }
    }

    private static PaddockException missingFeed(Program pruned, List<Port> missed) {
        Dependencies dependencies = new Dependencies(pruned);
        Set<Object> starved =
                dependencies.downstreamOf(missed.stream().map(Port::variable).toList());
        Port output = pruned.outputs().stream()
                .filter(port -> starved.contains(port.variable()))
                .findFirst()
                .orElseThrow();
        Set<Object> needed = dependencies.upstreamOf(List.of(output.variable()));
        String feeds = Names.list(missed.stream()
                .filter(port -> needed.contains(port.variable()))
                .map(Port::name)
                .toList());
        return new PaddockException(
                ErrorCode.MISSING_FEED,
                "Output '%s' depends on %s, which the 'inputs' setting leaves out.".formatted(output.name(), feeds),
                "Add %s to the inputs, or choose another output.".formatted(feeds));
    }

    private static PaddockException noOutputs(Program program) {
        List<String> likely = LikelyOutputs.of(program);
        return new PaddockException(
                ErrorCode.BAD_SETTINGS,
                "The program names no outputs, as is usual for a training checkpoint.",
                "Choose them with the 'outputs' setting."
                        + (likely.isEmpty() ? "" : " Likely ones are %s.".formatted(Names.list(likely))));
    }
}
