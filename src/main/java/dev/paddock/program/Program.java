package dev.paddock.program;

import java.util.ArrayList;
import java.util.List;

/**
 * A Paddle program in SSA form. Inputs, parameters and outputs are listed here, so no {@code data}, {@code feed},
 * {@code fetch}, parameter or {@code yield} operator remains among the operations.
 *
 * @param limits those that it was read under, which hold for its lowering and its runs too
 */
public record Program(
        Dialect dialect,
        List<Port> inputs,
        List<Parameter> parameters,
        List<Operation> operations,
        List<Port> outputs,
        Limits limits) {
    public Program {
        inputs = List.copyOf(inputs);
        parameters = List.copyOf(parameters);
        operations = List.copyOf(operations);
        outputs = List.copyOf(outputs);
    }

    public Program(
            Dialect dialect,
            List<Port> inputs,
            List<Parameter> parameters,
            List<Operation> operations,
            List<Port> outputs) {
        this(dialect, inputs, parameters, operations, outputs, Limits.DEFAULT);
    }

    /** Another program of the same dialect and limits. */
    public Program with(
            List<Port> newInputs, List<Parameter> newParameters, List<Operation> newOperations, List<Port> newOutputs) {
        return new Program(dialect, newInputs, newParameters, newOperations, newOutputs, limits);
    }

    /** Every operation, those in nested blocks too, each before the ones that it holds. */
    public List<Operation> allOperations() {
        List<Operation> all = new ArrayList<>();
        collect(operations, all);
        return all;
    }

    private static void collect(List<Operation> operations, List<Operation> all) {
        for (Operation operation : operations) {
            all.add(operation);
            operation.blocks().forEach(block -> collect(block.operations(), all));
        }
    }
}
