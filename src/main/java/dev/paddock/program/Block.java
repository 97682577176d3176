package dev.paddock.program;

import java.util.List;

/** Operators in order of execution. They may read the values of enclosing blocks. */
public record Block(List<Variable> arguments, List<Operation> operations, List<Variable> results) {
    public Block {
        arguments = List.copyOf(arguments);
        operations = List.copyOf(operations);
        results = List.copyOf(results);
    }
}
