package dev.paddock.format;

import static dev.paddock.program.Operation.VALUES;

import dev.paddock.format.StoredProgram.Body;
import dev.paddock.format.StoredProgram.Cell;
import dev.paddock.format.StoredProgram.Op;
import dev.paddock.format.StoredProgram.Weight;
import dev.paddock.format.StoredProgram.Write;
import dev.paddock.program.Block;
import dev.paddock.program.Limits;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Parameter;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Turns cells into SSA values. An outer cell that a branch or loop overwrites becomes one more of its values, after
 * those that the file lists.
 */
final class SsaBuilder {
    /** Ends the name of a PIR value that was changed inside a branch or loop, and so has no number of its own. */
    static final String CHANGED = "'";

    private record Fetch(long column, Port port) {}

    private final boolean pir;
    private final Map<Cell, Variable> current = new HashMap<>();
    private final IdentityHashMap<Op, List<Cell>> overwritten = new IdentityHashMap<>();
    private final List<Fetch> fetches = new ArrayList<>();

    private SsaBuilder(boolean pir) {
        this.pir = pir;
    }

    /** A weight that is not among {@code parameters} must be among the program's inputs. */
    static Program build(StoredProgram stored, List<Parameter> parameters, Limits limits) {
        SsaBuilder builder = new SsaBuilder(stored.dialect().isPir());
        Map<String, Parameter> byName = parameters.stream().collect(Collectors.toMap(Parameter::name, found -> found));
        for (Weight weight : stored.weights()) {
            Parameter parameter = byName.get(weight.name());
            if (parameter != null) {
                builder.current.put(weight.write().cell(), parameter.variable());
            }
        }
        List<Port> inputs = new ArrayList<>();
        for (Write input : stored.inputs()) {
            if (builder.current.putIfAbsent(input.cell(), input.value()) == null) {
                inputs.add(new Port(input.value().name(), input.value()));
            }
        }
        Scope top = builder.new Scope(0);
        stored.operators().forEach(top::add);
        List<Port> outputs = builder.fetches.stream()
                .sorted(Comparator.comparingLong(Fetch::column))
                .map(Fetch::port)
                .toList();
        return new Program(stored.dialect(), inputs, parameters, top.operations, outputs, limits);
    }

    /** The cells from outside an operator at {@code depth} that its bodies overwrite. */
    private List<Cell> overwrittenBy(Op op, int depth) {
        if (op.bodies().isEmpty()) {
            return List.of();
        }
        List<Cell> known = overwritten.get(op);
        if (known == null) {
            Set<Cell> cells = new LinkedHashSet<>();
            for (Body body : op.bodies()) {
                for (Op inner : body.operators()) {
                    cells.addAll(overwrittenBy(inner, depth + 1));
                    inner.results()
                            .values()
                            .forEach(writes -> writes.forEach(
                                    write -> cells.add(write.cell().storage())));
                }
            }
            known = cells.stream().filter(cell -> cell.depth <= depth).toList();
            overwritten.put(op, known);
        }
        return known;
    }

    /** The operations of one block, as they are built. */
    private final class Scope {
        private final int depth;
        private final List<Operation> operations = new ArrayList<>();

        Scope(int depth) {
            this.depth = depth;
        }

        void add(Op op) {
            Map<String, List<Variable>> operands = new LinkedHashMap<>();
            op.operands().forEach((slot, cells) -> operands.put(slot, read(cells, op.origin())));
            if (op.name().equals(StoredProgram.FETCH) && depth == 0) {
                fetch(op, operands);
            } else if (op.bodies().isEmpty()) {
                Map<String, List<Variable>> results = new LinkedHashMap<>();
                op.results().forEach((slot, writes) -> results.put(slot, write(writes)));
                operations.add(new Operation(op.name(), operands, results, op.attributes(), List.of(), op.origin()));
            } else {
                addControlFlow(op, operands);
            }
        }

        private void fetch(Op op, Map<String, List<Variable>> operands) {
            long column = op.attributes().get("col") instanceof Long given ? given : fetches.size();
            List<Variable> values =
                    operands.values().stream().flatMap(List::stream).toList();
            if (values.size() != 1) {
                throw new Malformed("operator %s does not have one operand".formatted(op.origin()));
            }
            Variable value = values.get(0);
            String name = op.attributes().get("name") instanceof String given ? given : value.name();
            fetches.add(new Fetch(column, new Port(name, value)));
        }

        private void addControlFlow(Op op, Map<String, List<Variable>> operands) {
            boolean loop = op.name().equals("while");
            List<Write> listed = op.results().getOrDefault(VALUES, List.of());
            List<Cell> listedCells =
                    listed.stream().map(write -> write.cell().storage()).toList();
            Set<Cell> unlisted = new LinkedHashSet<>(overwrittenBy(op, depth));
            List<Cell> changed = List.copyOf(unlisted);
            List<Variable> onEntry = read(changed, op.origin());
            listedCells.forEach(unlisted::remove);
            List<Cell> carried = List.copyOf(unlisted);
            bind(changed, onEntry);
            List<Variable> before = read(carried, op.origin());
            if (loop) {
                operands.put(VALUES, joined(operands.getOrDefault(VALUES, List.of()), before));
            }
            List<Block> blocks = new ArrayList<>();
            for (Body body : op.bodies()) {
                bind(changed, onEntry);
                List<Variable> arguments = joined(write(body.arguments()), loop ? renew(carried, before) : List.of());
                Scope inner = new Scope(depth + 1);
                body.operators().forEach(inner::add);
                List<Variable> results = inner.read(joined(body.results(), carried), op.origin());
                blocks.add(new Block(arguments, inner.operations, results));
            }
            List<Variable> after = renew(carried, before);
            List<Variable> values = joined(write(listed), after);
            operations.add(
                    new Operation(op.name(), operands, Map.of(VALUES, values), op.attributes(), blocks, op.origin()));
        }

        private List<Variable> read(List<Cell> cells, Origin reader) {
            return cells.stream().map(cell -> read(cell.storage(), reader)).toList();
        }

        private Variable read(Cell cell, Origin reader) {
            Variable value = current.get(cell);
            if (value == null) {
                value = new Variable(cell.name, cell.type);
                operations.add(new Operation(
                        Operation.UNSET, Map.of(), Map.of(VALUES, List.of(value)), Map.of(), List.of(), reader));
                // A value made here is out of sight once this block ends.
                if (cell.depth == depth) {
                    current.put(cell, value);
                }
            }
            return value;
        }
    }

    private List<Variable> write(List<Write> writes) {
        writes.forEach(write -> current.put(write.cell().storage(), write.value()));
        return writes.stream().map(Write::value).toList();
    }

    private List<Variable> renew(List<Cell> cells, List<Variable> before) {
        List<Variable> values = before.stream().map(this::successor).toList();
        bind(cells, values);
        return values;
    }

    private Variable successor(Variable value) {
        return pir ? new Variable(numberOf(value) + CHANGED, value.type()) : value.withType(value.type());
    }

    /** The {@code %N} under which Paddle finds a value of a PIR program. */
    static String numberOf(Variable value) {
        return (value.aliases().isEmpty() ? value.name() : value.aliases().get(0)).replace(CHANGED, "");
    }

    private void bind(List<Cell> cells, List<Variable> values) {
        for (int i = 0; i < cells.size(); i++) {
            current.put(cells.get(i), values.get(i));
        }
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return List.copyOf(both);
    }
}
