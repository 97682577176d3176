package dev.paddock.engine;

import dev.paddock.engine.ProgramGraph.Role;
import dev.paddock.program.Block;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Describes a program of Paddle's operators. */
final class ProgramView {
    private final Set<Variable> selectable;
    private final Map<Variable, Declared> inferred;
    private final Map<Variable, Integer> positions = new HashMap<>();
    private final List<ProgramGraph.Value> values = new ArrayList<>();

    private ProgramView(Set<Variable> selectable, Map<Variable, Declared> inferred) {
        this.selectable = selectable;
        this.inferred = inferred;
    }

    /** Settings name the values of {@code saved}, whichever program is shown. */
    static ProgramGraph of(Program program, Program saved, Map<Variable, Declared> inferred) {
        ProgramView view = new ProgramView(Surgery.namedValues(saved), inferred);
        List<ProgramGraph.Port> inputs = view.ports(program.inputs(), Role.INPUT);
        program.parameters().forEach(parameter -> view.position(parameter.variable(), Role.PARAMETER));
        List<ProgramGraph.Operator> operators = view.operators(program.operations());
        List<ProgramGraph.Port> outputs = view.ports(program.outputs(), Role.RESULT);
        return new ProgramGraph(view.values, inputs, operators, outputs);
    }

    private List<ProgramGraph.Port> ports(List<Port> ports, Role role) {
        return ports.stream()
                .map(port -> new ProgramGraph.Port(port.name(), position(port.variable(), role)))
                .toList();
    }

    private List<ProgramGraph.Operator> operators(List<Operation> operations) {
        List<ProgramGraph.Operator> operators = new ArrayList<>();
        for (Operation operation : operations) {
            List<ProgramGraph.Block> blocks = new ArrayList<>();
            for (Block block : operation.blocks()) {
                blocks.add(new ProgramGraph.Block(
                        positions(block.arguments(), Role.ARGUMENT),
                        operators(block.operations()),
                        positions(block.results(), Role.RESULT)));
            }
            operators.add(new ProgramGraph.Operator(
                    operation.name(),
                    slots(operation.operands()),
                    slots(operation.results()),
                    Attributes.of(operation.attributes()),
                    List.copyOf(blocks),
                    SavedOperator.listOf(List.of(operation.origin()))));
        }
        return List.copyOf(operators);
    }

    private Map<String, List<Integer>> slots(Map<String, List<Variable>> variables) {
        Map<String, List<Integer>> slots = new LinkedHashMap<>();
        variables.forEach((slot, held) -> slots.put(slot, positions(held, Role.RESULT)));
        return Collections.unmodifiableMap(slots);
    }

    private List<Integer> positions(List<Variable> variables, Role role) {
        return variables.stream().map(variable -> position(variable, role)).toList();
    }

    /** A value is first met where it is defined, so the role matters only then. */
    private int position(Variable variable, Role role) {
        return positions.computeIfAbsent(variable, met -> {
            values.add(describe(variable, role));
            return values.size() - 1;
        });
    }

    private ProgramGraph.Value describe(Variable variable, Role role) {
        Declared type = inferred.getOrDefault(variable, variable.type());
        if (type instanceof Declared.Dense dense) {
            return new ProgramGraph.Value(
                    variable.name(),
                    role,
                    "tensor",
                    dense.dtype(),
                    dense.dims(),
                    inferred.containsKey(variable),
                    role == Role.INPUT || selectable.contains(variable));
        }
        if (type instanceof Declared.TensorArray array) {
            return new ProgramGraph.Value(variable.name(), role, "array", array.dtype(), null, false, false);
        }
        String kind = type instanceof Declared.Opaque opaque ? opaque.description() : "list";
        return new ProgramGraph.Value(variable.name(), role, kind, null, null, false, false);
    }
}
