package dev.paddock.program;

import java.util.List;

/**
 * A Paddle program in SSA form. Inputs, parameters and outputs are listed here, so no {@code data}, {@code feed},
 * {@code fetch}, parameter or {@code yield} operator remains among the operations.
 */
public record Program(
        Dialect dialect, List<Port> inputs, List<Parameter> parameters, List<Operation> operations, List<Port> outputs) {
    public Program {
        inputs = List.copyOf(inputs);
        parameters = List.copyOf(parameters);
        operations = List.copyOf(operations);
        outputs = List.copyOf(outputs);
    }
}
