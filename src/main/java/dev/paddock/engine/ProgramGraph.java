package dev.paddock.engine;

import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A program at one {@linkplain Inspector.Stage stage}. A value is referred to by its position in {@code values}. */
public record ProgramGraph(List<Value> values, List<Port> inputs, List<Operator> operators, List<Port> outputs) {
    public ProgramGraph {
        values = List.copyOf(values);
        inputs = List.copyOf(inputs);
        operators = List.copyOf(operators);
        outputs = List.copyOf(outputs);
    }

    /** Where a value comes from. */
    public enum Role {
        INPUT,
        PARAMETER,
        /** Computed once, at load. */
        CONSTANT,
        /** Of a nested block. */
        ARGUMENT,
        RESULT
    }

    /**
     * A value, defined once.
     *
     * @param name as in the file, where a variable that is written twice gives two values of one name. Most values of an
     *     optimised graph have an empty name
     * @param kind {@code tensor}, {@code list}, {@code array}, or some words for anything else
     * @param shape -1 is a size that may vary; null if even the rank may, or if it is not a tensor
     * @param inferred whether the engine worked out the type and shape, rather than read them in the file
     * @param selectable whether its name means this value in the {@code inputs} and {@code outputs} settings
     */
    public record Value(
            String name,
            Role role,
            String kind,
            @Nullable DType dtype,
            @Nullable List<Long> shape,
            boolean inferred,
            boolean selectable) {}

    /** An input or output, under the name that it is served by. */
    public record Port(String name, int value) {}

    /**
     * An operator.
     *
     * @param inputs by slot: a name in a ProgramDesc, and otherwise a position
     * @param attributes booleans, longs, doubles and strings, and lists and maps of those. A list of more than 100 is cut
     *     short, and ends with a string that says so
     * @param origins the operators of the file that it stands for; the first is the one that a profile charges
     */
    public record Operator(
            String type,
            Map<String, List<Integer>> inputs,
            Map<String, List<Integer>> outputs,
            Map<String, Object> attributes,
            List<Block> blocks,
            List<SavedOperator> origins) {}

    /** A branch, or the body of a loop. */
    public record Block(List<Integer> arguments, List<Operator> operators, List<Integer> results) {}
}
