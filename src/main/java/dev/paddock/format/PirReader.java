package dev.paddock.format;

import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;

import dev.paddock.format.StoredProgram.Body;
import dev.paddock.format.StoredProgram.Cell;
import dev.paddock.format.StoredProgram.Op;
import dev.paddock.format.StoredProgram.Saved;
import dev.paddock.format.StoredProgram.Weight;
import dev.paddock.format.StoredProgram.Write;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Origin;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the JSON programs of Paddle 3. Every format version is read alike: they differ in the widths of attributes. */
final class PirReader {
    private static final Set<String> CONTROL_FLOW = Set.of("if", "while", "pylayer");
    private static final Set<String> ENDS = Set.of("builtin.parameter", "data", "feed", "fetch", "cf.yield");
    private static final List<String> NOTES = List.of("op_callstack", "op_dist_attr", "op_role", "struct_name");

    /** Only training uses this operand, which Paddle may make a parameter and then not save. */
    private static final int RNN_DROPOUT_STATE = 4;

    private final Set<Cell> unsaved = new HashSet<>();
    private final Map<Long, Cell> cells = new HashMap<>();
    private final Map<String, Write> inputs = new LinkedHashMap<>();
    private final Map<String, Weight> weights = new LinkedHashMap<>();
    private final ProgramMeter meter;
    private int blockCount;

    private PirReader(ProgramMeter meter) {
        this.meter = meter;
    }

    static StoredProgram read(JsonNode root, ProgramMeter meter) {
        JsonNode header = root.path("base_code");
        if (!header.path("magic").isString()
                || !header.path("magic").stringValue().equals("pir")) {
            throw new Malformed("its 'magic' is not 'pir'");
        }
        Dialect dialect = new Dialect(Dialect.Format.PIR, PirJson.integer(header.path("version")));
        PirReader reader = new PirReader(meter);
        Body top = reader.body(PirJson.topBlock(root), 0);
        return new StoredProgram(
                dialect, List.copyOf(reader.inputs.values()), List.copyOf(reader.weights.values()), top.operators());
    }

    private Body body(JsonNode block, int depth) {
        meter.enterBlock(depth, PirJson.list(block, "ops").size());
        int number = blockCount++;
        List<Write> arguments = new ArrayList<>();
        PirJson.list(block, "args").forEach(argument -> arguments.add(define(argument, depth, null)));
        List<Op> operators = new ArrayList<>();
        List<Cell> results = List.of();
        int index = 0;
        for (JsonNode op : PirJson.list(block, "ops")) {
            String name = PirJson.operatorName(op);
            Origin origin = new Origin(PirJson.withoutDialect(name), number, index++, layer(op));
            if (ENDS.contains(name) && !PirJson.list(op, "regions").isEmpty()) {
                throw new Malformed("operator %s cannot have blocks".formatted(origin));
            }
            switch (name) {
                case "builtin.parameter" -> parameter(op);
                case "data", "feed" -> input(op);
                case StoredProgram.FETCH -> operators.add(fetch(op, origin));
                case "cf.yield" -> results = present(operands(op, origin), origin);
                default -> operators.add(operator(op, name, origin, depth));
            }
        }
        return new Body(arguments, operators, results);
    }

    private void parameter(JsonNode op) {
        boolean compact = op.path("O").isObject();
        String name = compact ? PirJson.text(op.path("A").path(3)) : nameOf(op, "parameter_name");
        boolean persistable = compact
                ? !op.has("OA") || PirJson.integer(op.path("OA").path(0)) != 0
                : !List.of(false).equals(PirJson.attributes(op, "OA").get("persistable"));
        Weight known = weights.get(name);
        Write write = source(op, name, known == null ? null : known.write());
        if (!persistable) {
            unsaved.add(write.cell());
        }
        if (known == null || persistable) {
            weights.put(name, new Weight(write, persistable ? Saved.ALWAYS : Saved.NEVER));
        }
    }

    private void input(JsonNode op) {
        String name = nameOf(op, "name");
        Write write = source(op, name, inputs.get(name));
        inputs.put(name, write);
        if (List.of(true).equals(PirJson.attributes(op, "OA").get("persistable"))) {
            weights.putIfAbsent(name, new Weight(write, Saved.SOMETIMES));
        }
    }

    /** Sources of the same name are one variable in Paddle, wherever they stand. */
    private Write source(JsonNode op, String name, @Nullable Write known) {
        for (JsonNode result : PirJson.results(op)) {
            Write write = define(result, 0, known == null ? null : known.cell());
            Variable value = write.value();
            return known != null
                    ? known
                    : new Write(write.cell(), new Variable(name, value.type(), List.of(value.name())));
        }
        throw new Malformed("'%s' has no value".formatted(name));
    }

    private Op fetch(JsonNode op, Origin origin) {
        List<Cell> operands = present(operands(op, origin), origin);
        if (!operands.isEmpty()) {
            PirJson.results(op).forEach(result -> define(result, 0, operands.get(0)));
        }
        return new Op(
                StoredProgram.FETCH, Map.of("0", operands), Map.of(), PirJson.attributes(op, "A"), List.of(), origin);
    }

    private Op operator(JsonNode op, String name, Origin origin, int depth) {
        List<@Nullable Cell> operands = operands(op, origin);
        Map<String, Object> attributes = PirJson.attributes(op, "A");
        NOTES.forEach(attributes::remove);
        if (CONTROL_FLOW.contains(name)) {
            return controlFlow(op, name, operands, attributes, origin, depth);
        }
        // An unknown operator will be refused or pruned, so its regions are read only to keep the blocks' numbers.
        PirJson.list(op, "regions").forEach(region -> body(PirJson.blockOf(region), depth + 1));
        Map<String, List<Cell>> operandSlots = new LinkedHashMap<>();
        for (int i = 0; i < operands.size(); i++) {
            Cell operand = operands.get(i);
            if (operand != null && !(name.startsWith("rnn") && i == RNN_DROPOUT_STATE && unsaved.contains(operand))) {
                operandSlots.put(String.valueOf(i), List.of(operand));
            }
        }
        Map<Integer, Integer> inPlace = InPlace.operandsByResult(name);
        Map<String, List<Write>> resultSlots = new LinkedHashMap<>();
        int position = 0;
        for (JsonNode result : PirJson.results(op)) {
            if (PirJson.number(result) != 0) {
                int operand = inPlace.getOrDefault(position, operands.size());
                Cell shared = operand < operands.size() ? operands.get(operand) : null;
                resultSlots.put(String.valueOf(position), List.of(define(result, depth, shared)));
            }
            position++;
        }
        return new Op(name, operandSlots, resultSlots, attributes, List.of(), origin);
    }

    private Op controlFlow(
            JsonNode op,
            String name,
            List<@Nullable Cell> operands,
            Map<String, Object> attributes,
            Origin origin,
            int depth) {
        Map<String, List<Cell>> slots = new LinkedHashMap<>();
        if (!name.equals("pylayer") && !operands.isEmpty()) {
            List<Cell> given = present(operands, origin);
            slots.put(CONDITION, given.subList(0, 1));
            if (name.equals("while")) {
                slots.put(VALUES, given.subList(1, given.size()));
            }
        }
        List<Body> bodies = new ArrayList<>();
        PirJson.list(op, "regions").forEach(region -> bodies.add(body(PirJson.blockOf(region), depth + 1)));
        if (bodies.isEmpty()) {
            throw new Malformed("operator %s has no blocks".formatted(origin));
        }
        if (name.equals("while")) {
            bodies.set(0, InPlace.shareArguments(slots.getOrDefault(VALUES, List.of()), bodies.get(0), origin));
        }
        List<Write> results = new ArrayList<>();
        for (JsonNode result : PirJson.results(op)) {
            int position = results.size() + (name.equals("while") ? 1 : 0);
            results.add(define(result, depth, InPlace.alwaysYielded(bodies, position, depth)));
        }
        return new Op(name, slots, Map.of(VALUES, results), attributes, bodies, origin);
    }

    private List<@Nullable Cell> operands(JsonNode op, Origin origin) {
        List<@Nullable Cell> operands = new ArrayList<>();
        for (JsonNode operand : PirJson.list(op, "I")) {
            long number = PirJson.number(operand);
            Cell cell = cells.get(number);
            if (cell == null && number != 0) {
                throw new Malformed("operator %s uses %%%s before it is defined".formatted(origin, number));
            }
            operands.add(cell);
        }
        return operands;
    }

    private static List<Cell> present(List<@Nullable Cell> operands, Origin origin) {
        List<Cell> present = new ArrayList<>();
        for (Cell operand : operands) {
            if (operand == null) {
                throw new Malformed("operator %s lacks an operand".formatted(origin));
            }
            present.add(operand);
        }
        return present;
    }

    private Write define(JsonNode value, int depth, @Nullable Cell shared) {
        long number = PirJson.number(value);
        Declared type = PirJson.type(value.path("TT"));
        Cell cell = shared != null ? shared : new Cell("%" + number, type, depth);
        if (number != 0 && cells.put(number, cell) != null) {
            throw new Malformed("%%%s is defined twice".formatted(number));
        }
        return new Write(cell, new Variable("%" + number, type));
    }

    private static String nameOf(JsonNode op, String attribute) {
        if (PirJson.attributes(op, "A").get(attribute) instanceof String name) {
            return name;
        }
        throw new Malformed("an input or parameter has no name");
    }

    private static String layer(JsonNode op) {
        for (JsonNode entry : op.path("A")) {
            JsonNode path = entry.path("AT").path("D");
            if (entry.path("N").isString() && entry.path("N").stringValue().equals("struct_name") && path.isString()) {
                if (path.stringValue().length() > 1) {
                    return path.stringValue();
                }
            }
        }
        for (JsonNode result : PirJson.results(op)) {
            return "%" + PirJson.number(result);
        }
        return "";
    }
}
