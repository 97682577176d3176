package dev.paddock.graph;

import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a graph. It infers each node's types, shares equal nodes, and folds constants as it goes. */
public final class Builder {
    /** Computes an operator on known inputs. */
    public interface Evaluator {
        List<Tensor> evaluate(Op op, List<Tensor> inputs);

        /** Sees each new node's operator, and may refuse to let the graph grow. */
        default void admit(Op op) {}
    }

    /** A nested graph, and the outer values that follow its own arguments as inputs. */
    public record Body(Graph graph, List<Value> captures) {}

    private record Literal(DType dtype, @Nullable List<Dim> dims, List<Long> bits) {}

    private final Evaluator evaluator;
    private final Map<Literal, Constant> literals = new HashMap<>();
    private Scope scope = new Scope(this, null);
    private Origin origin = new Origin("input", 0, 0, "");

    public Builder(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    /** The origin that new nodes get. */
    public Origin origin() {
        return origin;
    }

    public void origin(Origin current) {
        origin = current;
    }

    public Value input(Type type) {
        return scope.argument(type);
    }

    public Graph finish(List<Value> outputs) {
        literals.clear();
        return scope.finish(outputs, origin).graph();
    }

    public Value apply(Op op, Value... inputs) {
        return applyAll(op, List.of(inputs)).get(0);
    }

    public Value apply(Op op, List<Value> inputs) {
        return applyAll(op, inputs).get(0);
    }

    public List<Value> applyAll(Op op, List<Value> operands) {
        List<Value> inputs =
                operands.stream().map(value -> scope.local(value, origin)).toList();
        Node known = scope.find(op, inputs);
        if (known != null) {
            return known.outputs();
        }
        evaluator.admit(op);
        List<Type> types = op.infer(inputs.stream().map(Value::type).toList());
        List<Constant> folded = op instanceof Constant ? null : Folding.fold(evaluator, op, inputs, types, origin);
        if (folded == null) {
            return scope.append(op, inputs, types, origin).outputs();
        }
        return folded.stream()
                .map(constant ->
                        constant.cost() == 0 && constant.isSmall() ? constant(constant.tensor()) : apply(constant))
                .toList();
    }

    public Value constant(Tensor tensor) {
        if (tensor.size() > Type.MAX_CONTENTS) {
            return apply(Constant.of(tensor));
        }
        List<Long> bits = IntStream.range(0, tensor.size())
                .mapToObj(i ->
                        tensor.dtype().isFloat() ? Double.doubleToLongBits(tensor.getDouble(i)) : tensor.getLong(i))
                .toList();
        Constant constant = Constant.of(tensor);
        return apply(literals.computeIfAbsent(
                new Literal(tensor.dtype(), constant.type().knownDims(), bits), key -> constant));
    }

    public Value scalar(DType dtype, double value) {
        Tensor tensor = Tensor.zeros(dtype);
        tensor.setDouble(0, value);
        return constant(tensor);
    }

    public Value scalar(DType dtype, long value) {
        Tensor tensor = Tensor.zeros(dtype);
        tensor.setLong(0, value);
        return constant(tensor);
    }

    /**
     * An int64 vector of the parts in order. A part is a number, an {@code int[]} or {@code long[]}, a list of parts, or
     * a value, all of whose elements are taken.
     */
    public Value vector(Object... parts) {
        List<Value> pieces = new ArrayList<>();
        for (Object part : parts) {
            pieces.add(piece(part));
        }
        return pieces.isEmpty() ? piece(new long[0]) : concat(pieces, 0);
    }

    private Value piece(Object part) {
        if (part instanceof Value value) {
            return value.flatten().cast(DType.INT64);
        } else if (part instanceof Number number) {
            return piece(new long[] {number.longValue()});
        } else if (part instanceof int[] ints) {
            return piece(Arrays.stream(ints).asLongStream().toArray());
        } else if (part instanceof long[] longs) {
            return constant(Tensor.of(longs.clone(), longs.length));
        }
        return vector(((List<?>) part).toArray());
    }

    public Value concat(List<Value> parts, int axis) {
        OperandException.require(!parts.isEmpty(), "there is nothing to join");
        int along = parts.get(0).type().axis(axis);
        return parts.size() == 1 ? parts.get(0) : apply(new ShapeOps.Concat(along), parts);
    }

    /** Joins tensors of one shape along a new axis. */
    public Value stack(List<Value> parts, int axis) {
        return concat(parts.stream().map(part -> part.unsqueeze(axis)).toList(), axis);
    }

    /** The int64 vector 0, 1, ... of {@code count} elements, a number or a value. */
    public Value iota(Object count) {
        return apply(new ShapeOps.Iota(), vector(count));
    }

    /** A nested graph under construction, in which outer values may be used freely. It can be left and resumed. */
    public final class Draft {
        private final Scope inner = new Scope(Builder.this, scope);

        private Draft() {}

        /** Sends the nodes that {@code work} adds into this graph. */
        public <T> T build(Supplier<T> work) {
            Scope outer = scope;
            Origin outerOrigin = origin;
            scope = inner;
            try {
                return work.get();
            } finally {
                scope = outer;
                origin = outerOrigin;
            }
        }

        public Body finish(Supplier<List<Value>> results) {
            return build(() -> inner.finish(results.get(), origin));
        }
    }

    public Draft draft() {
        return new Draft();
    }

    /** Builds a nested graph at one go. */
    public Body body(List<Type> arguments, Function<List<Value>, List<Value>> build) {
        return draft().finish(() ->
                build.apply(arguments.stream().map(scope::argument).toList()));
    }

    /** Runs only the chosen side. A constant condition builds only that side. */
    public List<Value> branch(Value condition, Supplier<List<Value>> ifTrue, Supplier<List<Value>> ifFalse) {
        if (condition.isConstant() && condition.constant().size() == 1) {
            return condition.constant().getDouble(0) != 0 ? ifTrue.get() : ifFalse.get();
        }
        return branch(condition, draft().finish(ifTrue), draft().finish(ifFalse));
    }

    public List<Value> branch(Value condition, Body yes, Body no) {
        List<Value> inputs = new ArrayList<>(List.of(condition));
        inputs.addAll(yes.captures());
        inputs.addAll(no.captures());
        return applyAll(new ControlOps.If(yes.graph(), no.graph()), inputs);
    }

    /**
     * Repeats {@code step}, which maps the carried values to the next condition followed by the next values. It is built
     * again until the types that it assumes hold on every pass.
     */
    public List<Value> loop(Value condition, List<Value> initial, Function<List<Value>, List<Value>> step) {
        List<Type> assumed =
                initial.stream().map(value -> value.type().withoutContents()).toList();
        while (true) {
            Body body = body(assumed, step);
            List<Type> widened = new ArrayList<>();
            for (int i = 0; i < assumed.size(); i++) {
                widened.add(widen(
                        initial.get(i).type(),
                        assumed.get(i),
                        body.graph().outputs().get(i + 1).type()));
            }
            if (widened.equals(assumed)) {
                List<Value> inputs = new ArrayList<>(List.of(condition));
                inputs.addAll(initial);
                inputs.addAll(body.captures());
                return applyAll(new ControlOps.While(body.graph()), inputs);
            }
            assumed = widened;
        }
    }

    /** A size that already has a symbol of the loop's own keeps it, so that widening comes to an end. */
    private static Type widen(Type initial, Type assumed, Type next) {
        Type joined = assumed.join(next);
        for (int axis = 0; joined.hasRank() && axis < joined.rank(); axis++) {
            if (!assumed.dim(axis).equals(initial.dim(axis))) {
                joined = joined.withDim(axis, assumed.dim(axis));
            }
        }
        return joined;
    }
}
