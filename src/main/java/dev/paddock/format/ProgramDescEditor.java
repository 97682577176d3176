package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Edits a ProgramDesc down to a prepared program. Blocks keep their numbers, so unused ones stay, empty. A value that is
 * served under another name than its own is copied by an {@code assign}.
 */
final class ProgramDescEditor {
    private static final String FEED = "feed";
    private static final String FETCH = "fetch";
    private static final int START = -1;

    private final Program prepared;
    private final List<Message> blocks;
    private final List<List<Message>> storedOps = new ArrayList<>();

    /** For each block, what remains of it, by position in the file. */
    private final List<NavigableMap<Integer, List<Message>>> kept = new ArrayList<>();

    private final Set<String> used = new HashSet<>();
    private final Map<String, Variable> served = new HashMap<>();
    private final Map<String, Message> newVariables = new LinkedHashMap<>();

    private ProgramDescEditor(List<Message> blocks, Program prepared) {
        this.blocks = blocks;
        this.prepared = prepared;
        for (Message block : blocks) {
            storedOps.add(block.messages(Proto.BLOCK_OPS));
            kept.add(new TreeMap<>());
        }
    }

    static Message edit(Message stored, Program loaded, Program prepared) {
        ProgramDescEditor editor = new ProgramDescEditor(stored.messages(Proto.PROGRAM_BLOCKS), prepared);
        editor.used.addAll(editor.keep(prepared.operations()));
        prepared.inputs().forEach(input -> editor.used.add(input.variable().name()));
        prepared.outputs().forEach(output -> editor.used.add(output.variable().name()));
        prepared.parameters().forEach(parameter -> editor.declare(parameter.name(), parameter.variable(), true, false));
        editor.addFeeds(loaded);
        editor.addFetches();
        return stored.withMessages(Proto.PROGRAM_BLOCKS, editor.editedBlocks());
    }

    /** Keeps some operations, and returns the variables that they mention. */
    private Set<String> keep(List<Operation> operations) {
        Set<String> names = new HashSet<>();
        for (Operation operation : operations) {
            if (operation.name().equals(Operation.UNSET)) {
                continue;
            }
            int index = operation.origin().index();
            Message op = frozen(storedOps.get(operation.origin().block()).get(index));
            operation.allOperands().forEach(operand -> names.add(operand.name()));
            if (!operation.blocks().isEmpty()) {
                Set<String> inner = keep(operation.blocks().get(0).operations());
                operation.allOperands().forEach(operand -> inner.add(operand.name()));
                operation.blocks().get(0).arguments().forEach(argument -> inner.add(argument.name()));
                op = narrowed(narrowed(op, Proto.OP_INPUTS, inner), Proto.OP_OUTPUTS, inner);
                names.addAll(inner);
            }
            for (int field : List.of(Proto.OP_INPUTS, Proto.OP_OUTPUTS)) {
                op.messages(field).forEach(slot -> names.addAll(slot.texts(Proto.SLOT_VARS)));
            }
            insert(operation.origin().block(), index, op);
        }
        return names;
    }

    private static Message frozen(Message op) {
        List<Message> attributes = new ArrayList<>();
        for (Message attribute : op.messages(Proto.OP_ATTRS)) {
            switch (attribute.text(Proto.ATTR_NAME)) {
                case "op_callstack" -> {}
                case "is_test" ->
                    attributes.add(Proto.Attr.BOOLEAN.named("is_test").with(Proto.Attr.BOOLEAN.field, 1));
                // A pylayer's second block is its backward pass.
                case "blocks" ->
                    attributes.add(attribute.withIntegers(
                            Proto.Attr.BLOCKS.field,
                            attribute.integers(Proto.Attr.BLOCKS.field).stream()
                                    .limit(1)
                                    .toList()));
                default -> attributes.add(attribute);
            }
        }
        return op.withMessages(Proto.OP_ATTRS, attributes);
    }

    /** Drops from the lists of what a block reads and writes the variables that it no longer mentions. */
    private static Message narrowed(Message op, int field, Set<String> mentioned) {
        List<Message> slots = new ArrayList<>();
        for (Message slot : op.messages(field)) {
            List<String> names = slot.texts(Proto.SLOT_VARS);
            if (List.of("X", "Input", "Out", "parameters").contains(slot.text(Proto.SLOT_NAME))) {
                names.retainAll(mentioned);
            }
            slots.add(slot.withTexts(Proto.SLOT_VARS, names));
        }
        return op.withMessages(field, slots);
    }

    private void addFeeds(Program loaded) {
        Map<String, Operation> lastWriters = lastWriters(loaded);
        loaded.inputs().forEach(input -> lastWriters.remove(input.name()));
        loaded.parameters().forEach(parameter -> lastWriters.remove(parameter.name()));
        Map<String, Operation> keptWriters = lastWriters(prepared);
        List<Message> feeds = new ArrayList<>();
        for (Port input : prepared.inputs()) {
            String own = input.variable().name();
            Operation writer = lastWriters.get(own);
            claim(input);
            declare(input.name(), input.variable(), false, true);
            feeds.add(port(FEED, FEED, input.name(), feeds.size()));
            if (!own.equals(input.name())) {
                declare(own, input.variable(), false, false);
                insert(0, writer == null ? START : writer.origin().index(), operator("assign", input.name(), own));
            } else if (writer != null && keptWriters.containsKey(own)) {
                throw clash(input.name());
            }
        }
        feeds.forEach(feed -> insert(0, START - 1, feed));
    }

    private void addFetches() {
        Map<String, Operation> lastWriters = lastWriters(prepared);
        Set<Variable> inputs = new HashSet<>();
        prepared.inputs().forEach(input -> inputs.add(input.variable()));
        List<Message> fetches = new ArrayList<>();
        for (Port output : prepared.outputs()) {
            Variable value = output.variable();
            Operation writer = lastWriters.get(value.name());
            if (writer != null && !writer.allResults().contains(value) && !inputs.contains(value)) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "Output '%s' cannot be exported, because operator %s overwrites it."
                                .formatted(output.name(), writer.origin()),
                        "Leave it out of the 'outputs' setting.");
            }
            if (claim(output) && !output.name().equals(value.name())) {
                declare(output.name(), value, false, false);
                insert(0, Integer.MAX_VALUE, operator("assign", value.name(), output.name()));
            }
            fetches.add(port(FETCH, output.name(), FETCH, fetches.size()));
        }
        fetches.forEach(fetch -> insert(0, Integer.MAX_VALUE, fetch));
    }

    private static Map<String, Operation> lastWriters(Program program) {
        Map<String, Operation> writers = new HashMap<>();
        for (Operation operation : program.operations()) {
            if (!operation.name().equals(Operation.UNSET)) {
                operation.allResults().forEach(result -> writers.put(result.name(), operation));
            }
        }
        return writers;
    }

    /** Takes a served name for a variable, and tells whether it is new. */
    private boolean claim(Port port) {
        String name = port.name();
        Variable holder = served.putIfAbsent(name, port.variable());
        boolean taken = holder == null
                ? used.contains(name) || name.equals(FEED) || name.equals(FETCH)
                : !holder.equals(port.variable());
        if (taken
                && !(name.equals(port.variable().name())
                        && (holder == null || holder.name().equals(name)))) {
            throw clash(name);
        }
        return holder == null;
    }

    private static PaddockException clash(String name) {
        return new PaddockException(
                ErrorCode.BAD_SETTINGS,
                "'%s' cannot be exported under that name, because the program keeps another value in it."
                        .formatted(name),
                "Serve it under another name.");
    }

    private void insert(int block, int position, Message op) {
        kept.get(block).computeIfAbsent(position, unused -> new ArrayList<>()).add(op);
    }

    private void declare(String name, Variable like, boolean persistable, boolean fed) {
        Message type = Message.EMPTY.with(Proto.TYPE_KIND, Proto.KIND_DENSE);
        if (like.type() instanceof Declared.Dense dense) {
            type = type.with(
                    Proto.TYPE_DENSE,
                    Message.EMPTY
                            .with(Proto.DENSE_TENSOR, Proto.tensor(dense.dtype(), dense.dims()))
                            .with(Proto.DENSE_LOD_LEVELS, dense.lodLevels()));
        }
        newVariables.put(name, variable(name, type, persistable).with(Proto.VAR_IS_FED, fed ? 1 : 0));
    }

    private List<Message> editedBlocks() {
        newVariables.put(FEED, variable(FEED, Message.EMPTY.with(Proto.TYPE_KIND, Proto.KIND_FEEDS), true));
        newVariables.put(FETCH, variable(FETCH, Message.EMPTY.with(Proto.TYPE_KIND, Proto.KIND_FETCHES), true));
        List<Message> edited = new ArrayList<>();
        for (int number = 0; number < blocks.size(); number++) {
            List<Message> variables = new ArrayList<>(number == 0 ? newVariables.values() : List.of());
            for (Message variable : blocks.get(number).messages(Proto.BLOCK_VARS)) {
                String name = variable.text(Proto.VAR_NAME);
                boolean global = number == 0 || variable.integer(Proto.VAR_PERSISTABLE, 0) != 0;
                if (used.contains(name) && !kept.get(number).isEmpty() && !(global && newVariables.containsKey(name))) {
                    // Paddle would look for any persistable variable in the parameter file.
                    variables.add(variable.with(Proto.VAR_PERSISTABLE, 0));
                }
            }
            List<Message> ops =
                    kept.get(number).values().stream().flatMap(List::stream).toList();
            edited.add(
                    blocks.get(number).withMessages(Proto.BLOCK_VARS, variables).withMessages(Proto.BLOCK_OPS, ops));
        }
        return edited;
    }

    private static Message variable(String name, Message type, boolean persistable) {
        return Message.EMPTY
                .with(Proto.VAR_NAME, name)
                .with(Proto.VAR_TYPE, type)
                .with(Proto.VAR_PERSISTABLE, persistable ? 1 : 0);
    }

    private static Message port(String type, String from, String to, int column) {
        return operator(type, from, to)
                .with(Proto.OP_ATTRS, Proto.Attr.INT.named("col").with(Proto.Attr.INT.field, column));
    }

    private static Message operator(String type, String from, String to) {
        return Message.EMPTY
                .with(Proto.OP_INPUTS, Message.EMPTY.with(Proto.SLOT_NAME, "X").with(Proto.SLOT_VARS, from))
                .with(
                        Proto.OP_OUTPUTS,
                        Message.EMPTY.with(Proto.SLOT_NAME, "Out").with(Proto.SLOT_VARS, to))
                .with(Proto.OP_TYPE, type);
    }
}
