package dev.paddock.format;

import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;
import static java.util.Objects.requireNonNull;

import dev.paddock.program.Block;
import dev.paddock.program.Operation;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs programs of single numbers, with no notion of mutation: what it gives shows what the SSA form means. */
final class Arithmetic {
    private final Map<Variable, Double> values = new HashMap<>();

    private Arithmetic() {}

    static List<Double> run(Program program, Map<String, Double> inputs) {
        Arithmetic run = new Arithmetic();
        program.inputs().forEach(input -> run.values.put(input.variable(), requireNonNull(inputs.get(input.name()))));
        program.parameters()
                .forEach(weight ->
                        run.values.put(weight.variable(), weight.data().get().getDouble(0)));
        program.operations().forEach(run::apply);
        return run.get(program.outputs().stream().map(port -> port.variable()).toList());
    }

    private void apply(Operation op) {
        List<Double> in = get(op.allOperands());
        List<Double> out = switch (op.name()) {
            case "full", "fill_constant" ->
                List.of(((Number) requireNonNull(op.attributes().get("value"))).doubleValue());
            case "add", "add_", "elementwise_add" -> List.of(in.get(0) + in.get(1));
            case "elementwise_sub" -> List.of(in.get(0) - in.get(1));
            case "less_than" -> List.of(in.get(0) < in.get(1) ? 1.0 : 0.0);
            case "increment_" -> List.of(in.get(0) + 1);
            case "assign", "assign_out_", "dropout" -> in.subList(0, 1);
            case "where_" -> List.of(in.get(in.get(0) != 0 ? 1 : 2));
            case "if", "conditional_block" -> call(op.blocks().get(in.get(0) != 0 ? 0 : 1), List.of());
            case "while" -> loop(op);
            case Operation.UNSET -> List.of(Double.NaN);
            default -> throw new AssertionError(op.name());
        };
        set(op.allResults(), out);
    }

    private List<Double> loop(Operation op) {
        double condition = get(op.operand(CONDITION)).get(0);
        List<Double> carried = get(op.operand(VALUES));
        while (condition != 0) {
            List<Double> next = call(op.blocks().get(0), carried);
            condition = next.get(0);
            carried = next.subList(1, next.size());
        }
        return carried;
    }

    private List<Double> call(Block block, List<Double> arguments) {
        set(block.arguments(), arguments);
        block.operations().forEach(this::apply);
        return get(block.results());
    }

    private List<Double> get(List<Variable> variables) {
        return variables.stream()
                .map(variable -> requireNonNull(values.get(variable)))
                .toList();
    }

    private void set(List<Variable> variables, List<Double> numbers) {
        for (int i = 0; i < variables.size(); i++) {
            values.put(variables.get(i), numbers.get(i));
        }
    }
}
