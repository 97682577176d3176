package dev.paddock.autodiff;

import dev.paddock.graph.Builder;
import dev.paddock.graph.GradientOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * One node on the way back: its operands, its results and their cotangents. A rule may be written as if ranks and sizes
 * were known; if it asks for one that is not, what it did is dropped and it is applied again during the run.
 */
final class Step {
    private final Tape tape;
    private final Node node;
    private final Set<Value> varying;
    private final Map<Value, Value> totals = new HashMap<>();

    Step(Tape tape, Node node, Set<Value> varying) {
        this.tape = tape;
        this.node = node;
        this.varying = varying;
    }

    Builder builder() {
        return tape.builder();
    }

    Origin origin() {
        return node.origin();
    }

    List<Value> operands() {
        return tape.copiesOf(node.inputs());
    }

    Value operand(int index) {
        return tape.copyOf(node.input(index));
    }

    /** The first operand. */
    Value x() {
        return operand(0);
    }

    Value result(int index) {
        return tape.copyOf(node.outputs().get(index));
    }

    /** The first result. */
    Value y() {
        return result(0);
    }

    /** Zeros if nothing depends on that result. */
    Value cotangent(int index) {
        Value found = tape.cotangentOf(node.outputs().get(index));
        return found == null ? zerosIfSet(result(index)) : found;
    }

    /** The cotangent of the first result. */
    Value g() {
        return cotangent(0);
    }

    /** The results that have a cotangent. */
    List<Integer> seeded() {
        return IntStream.range(0, node.outputs().size())
                .filter(i -> tape.cotangentOf(node.outputs().get(i)) != null)
                .boxed()
                .toList();
    }

    boolean wants(int operand) {
        return operand < node.inputs().size() && varying.contains(node.input(operand));
    }

    /** The operands whose gradients are wanted. */
    List<Integer> wanted() {
        return IntStream.range(0, node.inputs().size())
                .filter(this::wants)
                .boxed()
                .toList();
    }

    /** Adds to an operand's gradient, if that is wanted. */
    void give(int operand, Supplier<Value> gradient) {
        giveInto(operand, gradient, total -> ArrayRules.sum(total, rankedAs(total, gradient.get())));
    }

    /** As {@link #give}, for a gradient in the result's shape, against which the operand was broadcast. */
    void giveBroadcast(int operand, Supplier<Value> gradient) {
        give(operand, () -> unbroadcast(gradient.get(), y().type(), operand(operand)));
    }

    /** For a gradient that is mostly zeros: {@code added} adds it to the total so far, if there is one. */
    void giveInto(int operand, Supplier<Value> alone, UnaryOperator<Value> added) {
        if (wants(operand)) {
            Value source = node.input(operand);
            Value total = totals.containsKey(source) ? totals.get(source) : tape.cotangentOf(source);
            totals.put(source, rankedAs(operand(operand), total == null ? alone.get() : added.apply(total)));
        }
    }

    /** Refuses the request if it needs this operand's gradient. */
    void refuse(int operand) {
        if (wants(operand)) {
            throw Rules.noGradient(origin(), " for that operand");
        }
    }

    Map<Value, Value> totals() {
        return totals;
    }

    Value zeros(Value like) {
        return tape.zeros(like);
    }

    Value zerosIfSet(Value like) {
        return tape.zerosIfSet(like);
    }

    Value shapeOf(Value value) {
        return tape.shapeOf(value);
    }

    Value sizeOf(Value value, int axis) {
        return tape.sizeOf(value, axis);
    }

    /** Sums a gradient of the shape {@code whole} over the axes along which {@code part} was repeated to fill it. */
    Value unbroadcast(Value gradient, Type whole, Value part) {
        if (!whole.hasRank() || !part.type().hasRank()) {
            return gradient.apply(new GradientOps.SumTo(), part.shape());
        }
        int added = whole.rank() - part.rank();
        IntPredicate differs = axis -> !part.type().dim(axis - added).equals(whole.dim(axis));
        int[] repeated = IntStream.range(0, whole.rank())
                .filter(axis -> axis < added
                        || (differs.test(axis) && part.type().dim(axis - added).is(1)))
                .toArray();
        Value sum = gradient.withRank(whole.rank())
                .reduce(Reduction.SUM, repeated)
                .squeeze(IntStream.range(0, added).toArray());
        boolean undecided = IntStream.range(added, whole.rank())
                .anyMatch(axis ->
                        differs.test(axis) && !part.type().dim(axis - added).isKnown());
        return undecided ? sum.apply(new GradientOps.SumTo(), shapeOf(part)) : sum;
    }

    static Value rankedAs(Value model, Value value) {
        return model.type().hasRank() ? value.withRank(model.rank()) : value;
    }
}
