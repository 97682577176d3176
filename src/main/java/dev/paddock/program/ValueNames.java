package dev.paddock.program;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the value that a setting names. A variable that is written several times means its last value, so that the two
 * halves of a cut meet. But a parameter means its stored value, and a feed or fetch in its own role means itself.
 */
final class ValueNames {
    private final Program program;
    private final Map<String, Variable> values = new HashMap<>();
    private final Map<String, Variable> feeds = new HashMap<>();
    private final Map<String, Variable> fetches = new HashMap<>();

    ValueNames(Program program) {
        this.program = program;
        program.inputs().forEach(input -> feeds.put(input.name(), input.variable()));
        program.outputs().forEach(output -> fetches.put(output.name(), output.variable()));
        values.putAll(fetches);
        values.putAll(feeds);
        program.inputs().forEach(input -> add(input.variable()));
        program.operations().forEach(operation -> operation.allResults().forEach(this::add));
        program.parameters().forEach(parameter -> add(parameter.variable()));
    }

    Variable input(String reference) {
        return find(feeds, reference, "inputs");
    }

    Variable output(String reference) {
        return find(fetches, reference, "outputs");
    }

    /** Those that their own name finds. */
    Set<Variable> all() {
        return values.values().stream()
                .filter(value -> value.equals(values.get(value.name())))
                .collect(Collectors.toSet());
    }

    private void add(Variable variable) {
        values.put(variable.name(), variable);
        variable.aliases().forEach(alias -> values.put(alias, variable));
    }

    private Variable find(Map<String, Variable> preferred, String reference, String setting) {
        Variable found = preferred.getOrDefault(reference, values.get(reference));
        if (found != null) {
            return found;
        }
        if (isNested(reference)) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The '%s' setting names '%s', which exists only inside a branch or a loop."
                            .formatted(setting, reference),
                    "Choose a value before or after the branch or loop.");
        }
        List<String> own = (setting.equals("inputs") ? program.inputs() : program.outputs())
                .stream().map(Port::name).toList();
        throw new PaddockException(
                ErrorCode.BAD_SETTINGS,
                "The '%s' setting names '%s', which is not a value of the program.".formatted(setting, reference),
                (program.dialect().isPir()
                                ? "Give the name of an input, output or parameter, or %N for the value numbered N."
                                : "Give the name of one of its variables.")
                        + (own.isEmpty() ? "" : " Its own %s are %s.".formatted(setting, Names.list(own))));
    }

    private boolean isNested(String reference) {
        return program.allOperations().stream()
                .flatMap(operation -> operation.allResults().stream())
                .anyMatch(result ->
                        result.name().equals(reference) || result.aliases().contains(reference));
    }
}
