package dev.paddock.program;

import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks that each value is defined once, before its uses and in their sight, and that control flow is well formed. */
public final class Verifier {
    private final Set<Variable> defined = new HashSet<>();
    private final Set<Variable> visible = new HashSet<>();
    private Optional<String> firstFault = Optional.empty();

    private Verifier() {}

    /** The first thing that is wrong with a program, as a clause. */
    public static Optional<String> fault(Program program) {
        Verifier verifier = new Verifier();
        verifier.define(program.inputs().stream().map(Port::variable).toList());
        verifier.define(program.parameters().stream().map(Parameter::variable).toList());
        program.operations().forEach(verifier::visit);
        verifier.use(program.outputs().stream().map(Port::variable).toList(), "an output");
        return verifier.firstFault;
    }

    /** The readers refuse faulty files, so a fault found here is ours. */
    static Program verify(Program program, String when) {
        fault(program).ifPresent(fault -> {
            throw new PaddockException(
                    ErrorCode.INTERNAL,
                    "The program is inconsistent %s: %s.".formatted(when, fault),
                    "Report this as a fault in Paddock, with the model and its settings.");
        });
        return program;
    }

    private void visit(Operation operation) {
        use(operation.allOperands(), operation.origin());
        if (!operation.blocks().isEmpty() && !isWellFormed(operation)) {
            fail("the blocks of operator %s do not fit its operands and results".formatted(operation.origin()));
        }
        for (Block block : operation.blocks()) {
            define(block.arguments());
            block.operations().forEach(this::visit);
            use(block.results(), operation.origin());
            block.arguments().forEach(visible::remove);
            block.operations().forEach(inner -> inner.allResults().forEach(visible::remove));
        }
        define(operation.allResults());
    }

    private static boolean isWellFormed(Operation operation) {
        int values = operation.result(VALUES).size();
        List<Block> blocks = operation.blocks();
        boolean hasCondition = operation.operand(CONDITION).size() == 1;
        return switch (operation.name()) {
            case "while" ->
                hasCondition && operation.operand(VALUES).size() == values && fit(blocks, 1, values, values + 1);
            case "if" -> hasCondition && fit(blocks, 2, 0, values);
            case "conditional_block" -> fit(blocks, 2, 0, values);
            case "pylayer" -> fit(blocks, 1, 0, values);
            case Operation.RECURRENT -> {
                int states = operation.operand("initial_states").size();
                yield fit(blocks, 1, operation.operand("inputs").size() + states, values + states);
            }
            default -> false;
        };
    }

    private static boolean fit(List<Block> blocks, int count, int arguments, int results) {
        return blocks.size() == count
                && blocks.stream()
                        .allMatch(block -> block.arguments().size() == arguments
                                && block.results().size() == results);
    }

    private void define(List<Variable> variables) {
        for (Variable variable : variables) {
            if (!defined.add(variable)) {
                fail("'%s' is defined twice".formatted(variable));
            }
            visible.add(variable);
        }
    }

    private void use(List<Variable> variables, Object user) {
        for (Variable variable : variables) {
            if (!visible.contains(variable)) {
                fail("%s uses '%s' where it is not defined".formatted(user, variable));
            }
        }
    }

    private void fail(String fault) {
        firstFault = firstFault.or(() -> Optional.of(fault));
    }
}
