package dev.paddock.autodiff;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.NotStatic;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A graph that has been copied into a builder, and can then be walked backward. Values of the source graph are the
 * keys; all that is handed out belongs to the builder. A cotangent always has the whole shape of its value.
 */
final class Tape {
    private final Builder builder;
    private final Graph graph;
    private final Map<Value, Value> copies = new HashMap<>();
    private final Map<Value, Value> cotangents = new HashMap<>();
    private List<Value> sizeSources = List.of();

    Tape(Builder builder, Graph graph, List<Value> arguments) {
        this.builder = builder;
        this.graph = graph;
        for (int i = 0; i < arguments.size(); i++) {
            Value input = graph.inputs().get(i);
            copies.put(input, Step.rankedAs(input, arguments.get(i)));
        }
        Origin outer = builder.origin();
        for (Node node : graph.nodes()) {
            builder.origin(node.origin());
            List<Value> results = builder.applyAll(node.op(), copiesOf(node.inputs()));
            for (int i = 0; i < results.size(); i++) {
                copies.put(node.outputs().get(i), results.get(i));
            }
        }
        builder.origin(outer);
    }

    /** Starts a new graph with the inputs of this one. */
    static Tape of(Builder builder, Graph graph) {
        return new Tape(
                builder,
                graph,
                graph.inputs().stream()
                        .map(input -> builder.input(input.type()))
                        .toList());
    }

    /** The floats of a graph that vary with the inputs at these positions. */
    static Set<Value> varying(Graph graph, Collection<Integer> inputs) {
        Set<Value> varying = inputs.stream().map(graph.inputs()::get).collect(Collectors.toCollection(HashSet::new));
        for (Node node : graph.nodes()) {
            if (node.inputs().stream().anyMatch(varying::contains)) {
                node.outputs().stream()
                        .filter(output -> output.dtype().isFloat())
                        .forEach(varying::add);
            }
        }
        return varying;
    }

    Builder builder() {
        return builder;
    }

    Value input(int position) {
        return copyOf(graph.inputs().get(position));
    }

    List<Value> outputs() {
        return copiesOf(graph.outputs());
    }

    void seedOutput(int position, Value cotangent) {
        seed(graph.outputs().get(position), cotangent);
    }

    /** Starts an input's gradient at a running total, which a rule may then add to in place. */
    void seedInput(int position, Value total) {
        seed(graph.inputs().get(position), total);
    }

    private void seed(Value source, Value cotangent) {
        cotangents.merge(source, Step.rankedAs(copyOf(source), cotangent), ArrayRules::sum);
    }

    /** Carries the seeds back to the inputs at these positions. */
    void backward(Collection<Integer> inputs) {
        Set<Value> varying = varying(graph, inputs);
        Origin outer = builder.origin();
        for (int i = graph.nodes().size() - 1; i >= 0; i--) {
            Node node = graph.nodes().get(i);
            if (node.outputs().stream()
                    .anyMatch(output -> varying.contains(output) && cotangents.containsKey(output))) {
                builder.origin(node.origin());
                cotangents.putAll(pullBack(node, varying));
            }
        }
        builder.origin(outer);
    }

    private Map<Value, Value> pullBack(Node node, Set<Value> varying) {
        Rules.Rule<Op> rule = Rules.TABLE.find(node.op()).orElseThrow(() -> Rules.noGradient(node.origin(), ""));
        Step step = new Step(this, node, varying);
        try {
            rule.apply(node.op(), step);
        } catch (NotStatic unknown) {
            step = new Step(this, node, varying);
            DeferredGradient.ofNode(node.op(), step);
        } catch (OperandException refusal) {
            throw refusal.at(node.origin());
        }
        return step.totals();
    }

    boolean reaches(int input) {
        return cotangents.containsKey(graph.inputs().get(input));
    }

    Value gradient(int input) {
        Value found = cotangentOf(graph.inputs().get(input));
        return found == null ? zerosIfSet(input(input)) : found;
    }

    @Nullable
    Value cotangentOf(Value source) {
        return cotangents.get(source);
    }

    Value copyOf(Value source) {
        return Objects.requireNonNull(copies.get(source));
    }

    List<Value> copiesOf(List<Value> sources) {
        return sources.stream().map(this::copyOf).toList();
    }

    /** The type of a cotangent for a value of this type. */
    static Type cotangentType(Type type) {
        return type.isArray() ? Type.array(type.dtype()) : type;
    }

    Value zeros(Value like) {
        return like.type().isArray() ? builder.apply(new ArrayOps.Create(like.dtype())) : filled(like, 0);
    }

    /** For what a branch or loop hands on unread, and so may be unset. Nothing then reads its gradient either. */
    Value zerosIfSet(Value like) {
        if (like.type().isArray() || like.type().isStatic()) {
            return zeros(like);
        }
        Value zero = like.literal(0).padRank(like.type().hasRank() ? like.rank() : 0);
        return builder.branch(like.apply(new ControlOps.IsSet()), () -> List.of(zeros(like)), () -> List.of(zero))
                .get(0);
    }

    /** A tensor of the type and shape of {@code like}, whose elements are all {@code number}. */
    Value filled(Value like, double number) {
        return like.type().hasRank()
                ? like.literal(number).broadcast(shapeOf(like))
                : builder.scalar(DType.BOOL, 0).select(like, like.literal(number));
    }

    Value shapeOf(Value value) {
        return builder.vector(IntStream.range(0, value.rank())
                .mapToObj(axis -> sizeOf(value, axis))
                .toList());
    }

    /** Lets sizes be read from the inputs, which must all be set. Reading a later value keeps it alive, and from fusing. */
    void takeSizesFromInputs() {
        sizeSources = copiesOf(graph.inputs());
    }

    Value sizeOf(Value value, int axis) {
        Dim dim = value.type().dim(axis);
        for (Value input : sizeSources) {
            int found = dim.isKnown() || !input.type().hasRank()
                    ? -1
                    : input.type().dims().indexOf(dim);
            if (found >= 0) {
                return input.size(found);
            }
        }
        return value.size(axis);
    }
}
