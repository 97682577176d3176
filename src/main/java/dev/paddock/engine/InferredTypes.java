package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.ops.Lowerer;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the types of a pruned program's outermost values, by lowering it with all of them as outputs. */
final class InferredTypes {
    private InferredTypes() {}

    /** Empty if the engine cannot run the program. A contradiction in it is thrown. */
    static Map<Variable, Declared> of(Program program) {
        Set<Variable> read = new HashSet<>();
        program.outputs().forEach(output -> read.add(output.variable()));
        for (Operation operation : program.allOperations()) {
            read.addAll(operation.allOperands());
            operation.blocks().forEach(block -> read.addAll(block.results()));
        }
        // A lowering may leave out the results that nothing reads.
        List<Port> probes = program.operations().stream()
                .filter(operation -> !operation.name().equals(Operation.UNSET))
                .flatMap(operation -> operation.allResults().stream())
                .filter(result -> read.contains(result)
                        && result.type() instanceof Declared.Dense dense
                        && !dense.dtype().isComplex())
                .map(result -> new Port(result.name(), result))
                .toList();
        Map<Variable, Declared> types = new HashMap<>();
        try {
            List<LoweredProgram.Endpoint> found = Lowerer.lower(
                            program.with(program.inputs(), program.parameters(), program.operations(), probes))
                    .outputs();
            for (int i = 0; i < probes.size(); i++) {
                LoweredProgram.Endpoint end = found.get(i);
                types.put(probes.get(i).variable(), new Declared.Dense(end.dtype(), end.shape(), end.lodLevels()));
            }
        } catch (PaddockException refusal) {
            if (refusal.code() != ErrorCode.UNSUPPORTED_OPERATOR) {
                throw refusal;
            }
        }
        return types;
    }
}
