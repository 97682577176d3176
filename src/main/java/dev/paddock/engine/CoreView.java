package dev.paddock.engine;

import dev.paddock.engine.ProgramGraph.Role;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Fused;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Transposing;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.passes.Passes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes a graph of core operators. Constants are shown as values, and are never computed. */
final class CoreView {
    private static final Pattern WORD_BREAK = Pattern.compile("(?<=[a-z])(?=[A-Z])");

    private final Map<Value, String> names = new HashMap<>();
    private final Map<Value, Integer> positions = new HashMap<>();
    private final List<ProgramGraph.Value> values = new ArrayList<>();

    private CoreView() {}

    static ProgramGraph of(LoweredProgram program, Graph graph) {
        CoreView view = new CoreView();
        List<String> inputs = servedNames(program.inputs());
        List<String> outputs = servedNames(program.outputs());
        view.name(graph.inputs(), inputs);
        view.name(graph.outputs(), outputs);
        List<ProgramGraph.Port> fed = ports(inputs, view.positions(graph.inputs(), Role.INPUT));
        List<ProgramGraph.Operator> operators = view.operators(graph);
        List<ProgramGraph.Port> fetched = ports(outputs, view.positions(graph.outputs(), Role.RESULT));
        return new ProgramGraph(view.values, fed, operators, fetched);
    }

    private static List<String> servedNames(List<LoweredProgram.Endpoint> endpoints) {
        List<String> names = new ArrayList<>();
        for (LoweredProgram.Endpoint endpoint : endpoints) {
            names.add(endpoint.name());
            IntStream.range(0, endpoint.lodLevels())
                    .forEach(level -> names.add(Signature.lodName(endpoint.name(), level)));
        }
        return names;
    }

    private static List<ProgramGraph.Port> ports(List<String> names, List<Integer> positions) {
        return IntStream.range(0, names.size())
                .mapToObj(i -> new ProgramGraph.Port(names.get(i), positions.get(i)))
                .toList();
    }

    private void name(List<Value> ends, List<String> served) {
        IntStream.range(0, served.size()).forEach(i -> names.putIfAbsent(ends.get(i), served.get(i)));
    }

    private List<ProgramGraph.Operator> operators(Graph graph) {
        return graph.nodes().stream()
                .filter(node -> !(node.op() instanceof Constant))
                .map(this::operator)
                .toList();
    }

    private ProgramGraph.Operator operator(Node node) {
        Map<String, List<Integer>> inputs = slots(node.inputs());
        List<Graph> bodies = node.op() instanceof Op.Nested nested ? nested.bodies() : List.of();
        List<ProgramGraph.Block> blocks = bodies.stream()
                .map(body -> new ProgramGraph.Block(
                        positions(body.inputs(), Role.ARGUMENT),
                        operators(body),
                        positions(body.outputs(), Role.RESULT)))
                .toList();
        Op main = node.op() instanceof Fused fused ? fused.head() : node.op();
        main = main instanceof Transposing transposing ? transposing.op() : main;
        boolean internal =
                main instanceof Op.Nested || main instanceof ControlOps.Deferred || main instanceof ControlOps.Absent;
        return new ProgramGraph.Operator(
                typeOf(node.op()),
                inputs,
                slots(node.outputs()),
                main == null || internal ? Map.of() : Attributes.ofRecord(main),
                blocks,
                SavedOperator.listOf(Passes.origins(node)));
    }

    /** Such as {@code mat_mul}, or {@code conv+add+relu} for a fused one. */
    private static String typeOf(Op op) {
        if (op instanceof Fused fused) {
            return Stream.concat(
                            Stream.ofNullable(fused.head()),
                            fused.steps().stream().map(Fused.Step::op))
                    .map(CoreView::typeOf)
                    .collect(Collectors.joining("+"));
        }
        if (op instanceof Transposing transposing) {
            return "transpose+" + typeOf(transposing.op());
        }
        String name = op.getClass().getSimpleName();
        if (op instanceof ElementOps.Unary unary) {
            name = unary.fn().name();
        } else if (op instanceof ElementOps.Binary binary) {
            name = binary.fn().name();
        }
        return WORD_BREAK.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
    }

    private Map<String, List<Integer>> slots(List<Value> held) {
        Map<String, List<Integer>> slots = new LinkedHashMap<>();
        positions(held, Role.RESULT).forEach(position -> slots.put(Integer.toString(slots.size()), List.of(position)));
        return Collections.unmodifiableMap(slots);
    }

    private List<Integer> positions(List<Value> held, Role role) {
        return held.stream()
                .map(value -> positions.computeIfAbsent(value, met -> {
                    values.add(describe(value, role));
                    return values.size() - 1;
                }))
                .toList();
    }

    private ProgramGraph.Value describe(Value value, Role usualRole) {
        Type type = value.type();
        Node node = value.node();
        String name = names.getOrDefault(value, "");
        Role role = usualRole;
        if (node != null && value.isConstant()) {
            boolean stored = node.origin().operator().equals("parameter");
            role = stored ? Role.PARAMETER : Role.CONSTANT;
            name = stored ? node.origin().layer() : name;
        }
        List<Long> shape = type.hasRank() && !type.isArray()
                ? type.dims().stream()
                        .map(dim -> dim.isKnown() ? dim.value() : -1)
                        .toList()
                : null;
        return new ProgramGraph.Value(
                name, role, type.isArray() ? "array" : "tensor", type.dtype(), shape, true, false);
    }
}
