package dev.paddock.program;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Copies operations, at every depth, with other attributes or with other values in place of those that they use. */
record Rewriter(UnaryOperator<Variable> use, UnaryOperator<Map<String, Object>> attributes) {
    List<Operation> rewrite(List<Operation> operations) {
        return operations.stream().map(this::rewrite).toList();
    }

    private Operation rewrite(Operation operation) {
        Map<String, List<Variable>> operands = new LinkedHashMap<>();
        operation.operands().forEach((slot, variables) -> operands.put(slot, uses(variables)));
        List<Block> blocks = operation.blocks().stream()
                .map(block -> new Block(block.arguments(), rewrite(block.operations()), uses(block.results())))
                .toList();
        return new Operation(
                operation.name(),
                operands,
                operation.results(),
                attributes.apply(operation.attributes()),
                blocks,
                operation.origin());
    }

    private List<Variable> uses(List<Variable> variables) {
        return variables.stream().map(use).toList();
    }
}
