package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.passes.PerSequence;
import dev.paddock.program.Operation;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the operators of a program that treat each sequence by itself, so that requests to it can be merged. */
final class SequenceOperators {
    /** The operand that holds the sequences, and the results that have its rows. */
    private record Roles(String rows, List<String> results) {}

    private static final Roles RECURRENT = new Roles("input", List.of("hidden", "cell", "projection"));
    private static final Roles WINDOWED = new Roles("x", List.of("out"));
    private static final Map<String, Roles> ROLES = Map.of(
            "lstm", RECURRENT,
            "lstmp", RECURRENT,
            "gru", RECURRENT,
            "fusion_lstm", RECURRENT,
            "fusion_gru", RECURRENT,
            "sequence_conv", WINDOWED,
            "fusion_seqconv_eltadd_relu", WINDOWED,
            "sequence_enumerate", WINDOWED,
            "sequence_reverse", new Roles("x", List.of("y")),
            "crf_decoding", new Roles("emission", List.of("viterbi_path")));

    private SequenceOperators() {}

    /** Those of the outermost block, once {@code lowerer} has lowered it. */
    static List<PerSequence> of(Program program, Lowerer lowerer) {
        List<PerSequence> found = new ArrayList<>();
        for (Operation operation : program.operations()) {
            Lowerings.TABLE
                    .find(program.dialect(), operation.name())
                    .flatMap(rule -> describe(operation, rule, lowerer))
                    .ifPresent(found::add);
        }
        return List.copyOf(found);
    }

    private static Optional<PerSequence> describe(Operation operation, Rule rule, Lowerer lowerer) {
        Roles roles = ROLES.get(rule.name());
        if (roles == null) {
            return Optional.empty();
        }
        Map<String, List<Variable>> left = new LinkedHashMap<>(operation.operands());
        Function<String, List<Operand>> take = name -> take(name, rule, rule.operands(), left, lowerer);
        List<Operand> divided = take.apply(roles.rows());
        // With lengths, it takes a padded batch instead.
        if (divided.size() != 1
                || divided.get(0).lod().isEmpty()
                || !take.apply("length").isEmpty()) {
            return Optional.empty();
        }
        List<Value> levels = divided.get(0).lod();
        List<Value> states = valuesOf(Stream.of("h0", "c0").map(take));
        List<Value> weights =
                valuesOf(left.values().stream().flatMap(List::stream).map(lowerer::valueOf));
        Map<String, List<Variable>> made = new LinkedHashMap<>(operation.results());
        List<Value> results =
                valuesOf(roles.results().stream().map(name -> take(name, rule, rule.results(), made, lowerer)));
        return Optional.of(new PerSequence(
                operation.origin(), divided.get(0).value(), levels.get(levels.size() - 1), states, weights, results));
    }

    /** Removes the slot that a name stands for, and returns what was in it. */
    private static List<Operand> take(
            String name, Rule rule, List<String> positions, Map<String, List<Variable>> slots, Lowerer lowerer) {
        return rule.slot(name, positions, slots.keySet()).map(slots::remove).orElse(List.of()).stream()
                .flatMap(variable -> lowerer.valueOf(variable).stream())
                .toList();
    }

    private static List<Value> valuesOf(Stream<List<Operand>> operands) {
        return operands.flatMap(List::stream).map(Operand::value).toList();
    }
}
