package dev.paddock.format;

import static dev.paddock.format.PirJson.MAPPER;
import static dev.paddock.format.PirJson.tagged;
import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;

import dev.paddock.program.Block;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Parameter;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits a PIR file down to a prepared program. The operators that remain keep their attributes and their numbers. */
final class PirEditor {
    private final List<JsonNode> blocks = new ArrayList<>();
    private final Map<Long, JsonNode> types = new HashMap<>();
    private final Map<Long, JsonNode> parameterOps = new HashMap<>();
    private final Set<Long> fed = new HashSet<>();
    private final Map<Variable, Variable> copies = new HashMap<>();
    private final ArrayNode sources = MAPPER.createArrayNode();
    private long lastNumber;

    private PirEditor() {}

    static JsonNode edit(JsonNode root, Program prepared) {
        PirEditor editor = new PirEditor();
        ObjectNode top = (ObjectNode) PirJson.topBlock(root);
        editor.survey(top);
        editor.planCopies(prepared);
        prepared.parameters().forEach(editor::addParameter);
        prepared.inputs().forEach(editor::addInput);
        ArrayNode ops = editor.operators(prepared.operations());
        for (int column = 0; column < prepared.outputs().size(); column++) {
            ops.add(editor.fetch(prepared.outputs().get(column), column));
        }
        top.set("ops", editor.sources.addAll(ops));
        return root;
    }

    /** Numbers the blocks as the reader does. */
    private void survey(JsonNode block) {
        blocks.add(block);
        PirJson.list(block, "args").forEach(this::note);
        for (JsonNode op : PirJson.list(block, "ops")) {
            for (JsonNode result : PirJson.results(op)) {
                note(result);
                if (PirJson.operatorName(op).equals("builtin.parameter")) {
                    parameterOps.put(PirJson.number(result), op);
                }
            }
            PirJson.list(op, "regions").forEach(region -> survey(PirJson.blockOf(region)));
        }
    }

    private void note(JsonNode value) {
        types.put(PirJson.number(value), value.path("TT"));
        lastNumber = Math.max(lastNumber, PirJson.number(value));
    }

    private void addParameter(Parameter parameter) {
        ObjectNode op = sources.addObject().put("#", "p");
        op.putArray("A").add(0).add(1).add(1).add(parameter.name());
        op.putArray("DA");
        op.set("O", source(parameter.variable()));
        op.putArray("OA").add(1).add(0).add(1);
        op.putArray("QA");
        addCopy(parameter.variable(), sources);
    }

    private void addInput(Port input) {
        Declared.Dense type = (Declared.Dense) input.variable().type();
        ObjectNode op = newOperator("1.data", List.of());
        op.withArrayProperty("A")
                .add(attribute("name", tagged("0.a_str", input.name())))
                .add(attribute("shape", tagged("1.a_intarray", type.dims())))
                .add(attribute("dtype", tagged("1.a_dtype", type.dtype().toString())))
                .add(attribute("place", tagged("1.a_place", List.of(0, 0, ""))));
        op.withArrayProperty("O").add(source(input.variable()));
        sources.add(op);
        fed.add(number(input.variable()));
        addCopy(input.variable(), sources);
    }

    private ObjectNode source(Variable variable) {
        types.put(number(variable), PirJson.denseType((Declared.Dense) variable.type()));
        return definition("%", number(variable), number(variable));
    }

    /** An output that an operator also reads is copied as soon as it exists, since that operator may work in place. */
    private void planCopies(Program prepared) {
        Set<Variable> operands = new HashSet<>();
        prepared.allOperations().forEach(operation -> operands.addAll(operation.allOperands()));
        for (Port output : prepared.outputs()) {
            Variable value = output.variable();
            if (operands.contains(value) && value.type() instanceof Declared.Dense) {
                copies.computeIfAbsent(value, unused -> new Variable("%" + ++lastNumber, value.type()));
            }
        }
    }

    private void addCopy(Variable value, ArrayNode ops) {
        Variable copy = copies.get(value);
        if (copy != null) {
            ObjectNode op = newOperator("1.assign", List.of(value));
            op.withArrayProperty("O").add(definition("%", number(copy), number(value)));
            ops.add(op);
        }
    }

    private ObjectNode fetch(Port output, int column) {
        Variable value = output.variable();
        ObjectNode op = newOperator("1.fetch", List.of(copies.getOrDefault(value, value)));
        op.withArrayProperty("A")
                .add(attribute("name", tagged("0.a_str", output.name())))
                .add(attribute("col", tagged("0.a_i32", column)));
        op.withArrayProperty("O").add(definition("%", ++lastNumber, number(value)));
        op.withArrayProperty("OA")
                .add(attribute("persistable", tagged("0.a_array", List.of(tagged("0.a_bool", true)))));
        return op;
    }

    private ArrayNode operators(List<Operation> operations) {
        ArrayNode ops = MAPPER.createArrayNode();
        for (Operation operation : operations) {
            ObjectNode op = (ObjectNode) blocks.get(operation.origin().block())
                    .path("ops")
                    .get(operation.origin().index());
            if (operation.blocks().isEmpty()) {
                editPlain(op, operation);
            } else {
                editControlFlow(op, operation);
            }
            ops.add(op);
            operation.allResults().forEach(result -> addCopy(result, ops));
        }
        return ops;
    }

    private void editPlain(ObjectNode op, Operation operation) {
        ArrayNode operands = MAPPER.createArrayNode();
        for (JsonNode stored : PirJson.list(op, "I")) {
            List<Variable> used = operation.operand(String.valueOf(operands.size()));
            operands.add(used.isEmpty() ? stored : reference(used.get(0)));
            // The reader leaves out a recurrent layer's unsaved random state, but Paddle needs it.
            JsonNode state = used.isEmpty() ? parameterOps.remove(PirJson.number(stored)) : null;
            if (state != null) {
                sources.add(state);
            }
        }
        op.set("I", operands);
        for (JsonNode result : PirJson.results(op)) {
            ((ObjectNode) result).put("%", unlessFed(PirJson.number(result)));
        }
        for (JsonNode entry : PirJson.list(op, "A")) {
            if (entry.path("N").isString() && entry.path("N").stringValue().equals("is_test")) {
                ((ObjectNode) entry).set("AT", tagged("0.a_bool", true));
            }
        }
    }

    /** Values that the reader added come last, and are left out again: Paddle changes those in place. */
    private void editControlFlow(ObjectNode op, Operation operation) {
        List<Variable> values = operation.result(VALUES).stream()
                .filter(value -> !value.name().endsWith(SsaBuilder.CHANGED))
                .toList();
        int count = values.size();
        boolean loop = operation.isLoop();
        List<Variable> operands = new ArrayList<>(operation.operand(CONDITION));
        operands.addAll(operation.operand(VALUES).subList(0, loop ? count : 0));
        op.set("I", references(operands));
        ArrayNode results = op.putArray("O");
        values.forEach(value -> results.add(definition("%", unlessFed(number(value)), number(value))));
        op.putArray("OA");
        for (int i = 0; i < operation.blocks().size(); i++) {
            Block block = operation.blocks().get(i);
            if (PirJson.blockOf(op.path("regions").get(i)) instanceof ObjectNode stored) {
                ArrayNode arguments = stored.putArray("args");
                for (Variable argument : block.arguments().subList(0, loop ? count : 0)) {
                    arguments.add(definition("#", number(argument), number(argument)));
                }
                List<Variable> yielded = block.results().subList(0, loop ? count + 1 : count);
                stored.set("ops", operators(block.operations()).add(newOperator("2.yield", yielded)));
            }
        }
    }

    /** An operator may stay for its other results when one of them becomes an input, which takes over the number. */
    private long unlessFed(long number) {
        return fed.contains(number) ? ++lastNumber : number;
    }

    private ObjectNode definition(String key, long number, long typeOf) {
        return MAPPER.createObjectNode().put(key, number).set("TT", types.get(typeOf));
    }

    private static ObjectNode newOperator(String name, List<Variable> operands) {
        ObjectNode op = MAPPER.createObjectNode().put("#", name);
        op.putArray("A");
        op.set("I", references(operands));
        op.putArray("O");
        op.putArray("OA");
        return op;
    }

    private static ObjectNode attribute(String name, JsonNode value) {
        return MAPPER.createObjectNode().set("AT", value).put("N", name);
    }

    private static ArrayNode references(List<Variable> variables) {
        return MAPPER.createArrayNode()
                .addAll(variables.stream().map(PirEditor::reference).toList());
    }

    private static ObjectNode reference(Variable variable) {
        return MAPPER.createObjectNode().put("%", number(variable));
    }

    private static long number(Variable variable) {
        return Long.parseLong(SsaBuilder.numberOf(variable).substring(1));
    }
}
