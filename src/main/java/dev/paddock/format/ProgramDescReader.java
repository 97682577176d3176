package dev.paddock.format;

import static dev.paddock.program.Operation.CONDITION;

import dev.paddock.format.StoredProgram.Body;
import dev.paddock.format.StoredProgram.Cell;
import dev.paddock.format.StoredProgram.Op;
import dev.paddock.format.StoredProgram.Saved;
import dev.paddock.format.StoredProgram.Weight;
import dev.paddock.format.StoredProgram.Write;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the protocol-buffers programs of Paddle 1 and 2. */
final class ProgramDescReader {
    private static final String NO_VARIABLE = "@EMPTY@";
    private static final Set<String> NOTES =
            Set.of("op_callstack", "op_role", "op_role_var", "op_namescope", "op_device");

    /** Results that overwrite an operand in training, and leave it alone in inference. */
    private static final Set<String> RUNNING_STATISTICS =
            Set.of("MeanOut", "VarianceOut", "OutScale", "OutState", "OutAccum");

    private record Feed(long column, Cell cell) {}

    private final List<Message> blocks;
    private final ProgramMeter meter;
    private final Set<Long> entered = new HashSet<>();
    private final List<Weight> weights = new ArrayList<>();
    private final List<Feed> feeds = new ArrayList<>();
    private final Set<Cell> declaredAsFed = new HashSet<>();
    private final Set<Cell> written = new HashSet<>();
    private final Map<String, Cell> globals = new LinkedHashMap<>();

    private ProgramDescReader(List<Message> blocks, ProgramMeter meter) {
        this.meter = meter;
        this.blocks = blocks;
    }

    static StoredProgram read(Message program, ProgramMeter meter) {
        ProgramDescReader reader = new ProgramDescReader(program.messages(Proto.PROGRAM_BLOCKS), meter);
        List<Op> operators = reader.new Scope(0, null).operators();
        long version = program.message(Proto.PROGRAM_VERSION).integer(Proto.VERSION_NUMBER, 0);
        return new StoredProgram(
                new Dialect(Dialect.Format.PROGRAM_DESC, version), reader.inputs(), reader.weights, operators);
    }

    /** A checkpoint has no feed operators: its inputs are the variables that nothing writes. */
    private List<Write> inputs() {
        Set<Cell> inputs = new LinkedHashSet<>();
        feeds.stream().sorted(Comparator.comparingLong(Feed::column)).forEach(feed -> inputs.add(feed.cell()));
        boolean unmarked = feeds.isEmpty() && declaredAsFed.isEmpty();
        for (Cell cell : globals.values()) {
            if (!written.contains(cell)
                    && (declaredAsFed.contains(cell) || (unmarked && cell.type instanceof Declared.Dense))) {
                inputs.add(cell);
            }
        }
        return inputs.stream().map(ProgramDescReader::newValue).toList();
    }

    private static Write newValue(Cell cell) {
        return new Write(cell, new Variable(cell.name, cell.type));
    }

    /** One block. A name means the innermost variable that is declared under it. */
    private final class Scope {
        private final int number;
        private final int depth;
        private final Message block;
        private final @Nullable Scope parent;
        private final Map<String, Cell> declared;

        Scope(long number, @Nullable Scope parent) {
            if (number < 0 || number >= blocks.size() || !entered.add(number)) {
                throw new Malformed("block %s is missing, or is used twice".formatted(number));
            }
            this.number = (int) number;
            this.parent = parent;
            this.depth = parent == null ? 0 : parent.depth + 1;
            this.block = blocks.get(this.number);
            this.declared = parent == null ? globals : new HashMap<>();
            meter.enterBlock(depth, block.count(Proto.BLOCK_OPS));
        }

        List<Op> operators() {
            block.messages(Proto.BLOCK_VARS).forEach(this::declare);
            List<Op> operators = new ArrayList<>();
            int index = 0;
            for (Message stored : block.messages(Proto.BLOCK_OPS)) {
                Op op = operator(stored, index++);
                if (op.name().equals("feed") && depth == 0) {
                    long column = op.attributes().get("col") instanceof Long given ? given : feeds.size();
                    op.results().getOrDefault("Out", List.of()).forEach(out -> feeds.add(new Feed(column, out.cell())));
                } else {
                    operators.add(op);
                }
            }
            return operators;
        }

        private void declare(Message variable) {
            String name = variable.text(Proto.VAR_NAME);
            boolean persistable = variable.integer(Proto.VAR_PERSISTABLE, 0) != 0;
            // Paddle keeps every persistable variable in the outermost scope.
            if (declared.containsKey(name) || (persistable && globals.containsKey(name))) {
                return;
            }
            Message type = variable.message(Proto.VAR_TYPE);
            Cell cell = new Cell(name, Proto.type(type), persistable ? 0 : depth);
            (persistable ? globals : declared).put(name, cell);
            if (persistable && type.integer(Proto.TYPE_KIND, -1) == Proto.KIND_DENSE) {
                weights.add(new Weight(newValue(cell), Saved.ALWAYS));
            } else if (variable.integer(Proto.VAR_IS_FED, 0) != 0) {
                declaredAsFed.add(cell);
            }
        }

        private Cell cell(String name) {
            for (Scope scope = this; scope != null; scope = scope.parent) {
                Cell cell = scope.declared.get(name);
                if (cell != null) {
                    return cell;
                }
            }
            return globals.computeIfAbsent(
                    name, unused -> new Cell(name, new Declared.Opaque("an undeclared variable"), 0));
        }

        private List<Cell> cells(List<String> names) {
            return names.stream()
                    .filter(name -> !name.isEmpty() && !name.equals(NO_VARIABLE))
                    .map(this::cell)
                    .toList();
        }

        private Map<String, List<Cell>> slots(Message op, int field) {
            Map<String, List<Cell>> slots = new LinkedHashMap<>();
            for (Message slot : op.messages(field)) {
                slots.put(slot.text(Proto.SLOT_NAME), cells(slot.texts(Proto.SLOT_VARS)));
            }
            slots.values().removeIf(List::isEmpty);
            return slots;
        }

        private Op operator(Message op, int index) {
            String name = op.text(Proto.OP_TYPE);
            Map<String, List<Cell>> operands = slots(op, Proto.OP_INPUTS);
            Map<String, List<Cell>> outputs = slots(op, Proto.OP_OUTPUTS);
            Map<String, Object> attributes = attributes(op, operands);
            Origin origin = new Origin(name, number, index, layer(outputs));
            return switch (name) {
                case "while", "conditional_block", "conditional_block_infer", "pylayer" ->
                    controlFlow(name, operands, attributes, origin);
                case Operation.RECURRENT -> recurrent(operands, outputs, attributes, origin);
                default -> {
                    Map<String, List<Write>> results = results(outputs, operands);
                    if (name.equals("write_to_array") && outputs.containsKey("Out")) {
                        operands.put(Operation.ARRAY, outputs.get("Out"));
                    }
                    yield new Op(name, operands, results, attributes, List.of(), origin);
                }
            };
        }

        private Map<String, Object> attributes(Message op, Map<String, List<Cell>> operands) {
            Map<String, Object> attributes = new LinkedHashMap<>();
            for (Message attribute : op.messages(Proto.OP_ATTRS)) {
                String name = attribute.text(Proto.ATTR_NAME);
                Proto.Attr type = Proto.Attr.of(attribute);
                if (type == Proto.Attr.VAR || type == Proto.Attr.VARS) {
                    operands.put(name, cells(attribute.texts(type.field)));
                } else if (!NOTES.contains(name)) {
                    attributes.put(name, Proto.value(attribute));
                }
            }
            operands.values().removeIf(List::isEmpty);
            return attributes;
        }

        private Map<String, List<Write>> results(Map<String, List<Cell>> outputs, Map<String, List<Cell>> operands) {
            Map<String, List<Write>> results = new LinkedHashMap<>();
            outputs.forEach((slot, cells) -> {
                if (!RUNNING_STATISTICS.contains(slot) || !operands.containsValue(cells)) {
                    written.addAll(cells);
                    results.put(
                            slot,
                            cells.stream().map(ProgramDescReader::newValue).toList());
                }
            });
            return results;
        }

        /** The block declares again the names of the sequences that it takes and gives, and means one step by them. */
        private Op recurrent(
                Map<String, List<Cell>> operands,
                Map<String, List<Cell>> outputs,
                Map<String, Object> attributes,
                Origin origin) {
            if (!(attributes.get("sub_block") instanceof Long blockNumber)) {
                throw new Malformed("operator %s has no block".formatted(origin));
            }
            Scope step = new Scope(blockNumber, this);
            List<Op> operators = step.operators();
            List<Cell> sequences = outputs.getOrDefault("outputs", List.of());
            List<Cell> taken =
                    step.own(operands.getOrDefault("inputs", List.of()), attributes.get("ex_states"), origin);
            Body body = new Body(
                    taken.stream().map(ProgramDescReader::newValue).toList(),
                    operators,
                    step.own(sequences, attributes.get("states"), origin));
            operands.remove("parameters");
            Map<String, List<Write>> results = results(Map.of(Operation.VALUES, sequences), operands);
            return new Op(Operation.RECURRENT, operands, results, attributes, List.of(body), origin);
        }

        /** This block's own variables under the names of some outer ones, and then under those in a list. */
        private List<Cell> own(List<Cell> outer, @Nullable Object listed, Origin origin) {
            List<String> names =
                    new ArrayList<>(outer.stream().map(cell -> cell.name).toList());
            if (listed instanceof List<?> more) {
                more.forEach(name -> names.add(name.toString()));
            }
            if (!declared.keySet().containsAll(names)) {
                throw new Malformed("the block of operator %s lacks a sequence or a state".formatted(origin));
            }
            return cells(names);
        }

        /** What the file lists as read and written is ignored: the blocks themselves say so more reliably. */
        private Op controlFlow(
                String type, Map<String, List<Cell>> listed, Map<String, Object> attributes, Origin origin) {
            Object first = attributes.get("blocks") instanceof List<?> all && !all.isEmpty()
                    ? all.get(0)
                    : attributes.get("sub_block");
            if (!(first instanceof Long blockNumber)) {
                throw new Malformed("operator %s has no block".formatted(origin));
            }
            List<Op> operators = new Scope(blockNumber, this).operators();
            Map<String, List<Cell>> operands = new LinkedHashMap<>();
            if (type.equals("while")) {
                List<Cell> condition = listed.getOrDefault("Condition", List.of());
                operands.put(CONDITION, condition);
                return new Op(
                        type,
                        operands,
                        Map.of(),
                        attributes,
                        List.of(new Body(List.of(), operators, condition)),
                        origin);
            }
            Body body = new Body(List.of(), operators, List.of());
            if (type.equals("pylayer")) {
                return new Op(type, operands, Map.of(), attributes, List.of(body), origin);
            }
            operands.put(CONDITION, listed.getOrDefault("Cond", List.of()));
            Object scalar = attributes.getOrDefault("is_scalar_condition", false);
            if (scalar.equals(false) || scalar.equals(0L)) {
                operands.put("Input", listed.getOrDefault("Input", List.of()));
            }
            operands.values().removeIf(List::isEmpty);
            return new Op("conditional_block", operands, Map.of(), attributes, List.of(body, Body.EMPTY), origin);
        }
    }

    private static String layer(Map<String, List<Cell>> outputs) {
        for (String slot : List.of("Out", "Y", "Output")) {
            List<Cell> main = outputs.get(slot);
            if (main != null) {
                return main.get(0).name;
            }
        }
        return outputs.values().stream()
                .findFirst()
                .map(cells -> cells.get(0).name)
                .orElse("");
    }
}
