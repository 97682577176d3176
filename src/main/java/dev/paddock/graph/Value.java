package dev.paddock.graph;

import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor or tensor array in a graph. Its methods add nodes to the graph under construction, so that a lowering reads
 * like its formula. A literal takes the element type of the value that it meets, and a negative axis counts from the
 * end. Where sizes are {@code Object...}, they are the parts of {@link Builder#vector}.
 */
public final class Value {
    private final Scope scope;
    private final @Nullable Node node;
    private final Type type;

    Value(Scope scope, @Nullable Node node, Type type) {
        this.scope = scope;
        this.node = node;
        this.type = type;
    }

    Scope scope() {
        return scope;
    }

    public Builder builder() {
        return scope.builder;
    }

    /** The node that makes it; null for an input. */
    public @Nullable Node node() {
        return node;
    }

    public @Nullable Op op() {
        return node == null ? null : node.op();
    }

    public Type type() {
        return type;
    }

    public DType dtype() {
        return type.dtype();
    }

    // What follows throws NotStatic where only a run can tell.

    public int rank() {
        return type.rank();
    }

    public int axis(int axis) {
        return type.axis(axis);
    }

    public int dim(int axis) {
        return Math.toIntExact(type.dim(axis).value());
    }

    public boolean isConstant() {
        return op() instanceof Constant;
    }

    public Tensor constant() {
        if (op() instanceof Constant constant) {
            return constant.tensor();
        }
        throw NotStatic.valueOf(this);
    }

    // Sizes as values, which are constants where they are known.

    /** The shape, as an int64 vector. */
    public Value shape() {
        return apply(new ShapeOps.ShapeOf());
    }

    /** The sizes of axes {@code from} up to {@code to}, as an int64 vector. */
    public Value sizes(int from, int to) {
        return shape().slice(0, from, to);
    }

    /** The size of an axis, as an int64 scalar. */
    public Value size(int axis) {
        return shape().at(0, axis(axis));
    }

    /** The number of elements, as an int64 scalar. */
    public Value count() {
        return flatten().size(0);
    }

    /** Applies an operator to this value followed by the others. */
    public Value apply(Op op, Value... others) {
        List<Value> inputs = new ArrayList<>(List.of(this));
        inputs.addAll(List.of(others));
        return builder().apply(op, inputs);
    }

    public Value literal(double value) {
        return builder().scalar(dtype(), value);
    }

    public Value literal(long value) {
        return builder().scalar(dtype(), value);
    }

    public Value cast(DType dtype) {
        return dtype == dtype() ? this : apply(new ElementOps.Cast(dtype));
    }

    public Value map(UnaryFn fn) {
        return apply(new ElementOps.Unary(fn));
    }

    public Value map(BinaryFn fn, Value other) {
        return apply(new ElementOps.Binary(fn), other);
    }

    public Value neg() {
        return map(UnaryFn.NEG);
    }

    public Value abs() {
        return map(UnaryFn.ABS);
    }

    public Value sqrt() {
        return map(UnaryFn.SQRT);
    }

    public Value exp() {
        return map(UnaryFn.EXP);
    }

    public Value log() {
        return map(UnaryFn.LOG);
    }

    public Value floor() {
        return map(UnaryFn.FLOOR);
    }

    public Value tanh() {
        return map(UnaryFn.TANH);
    }

    public Value sigmoid() {
        return map(UnaryFn.SIGMOID);
    }

    public Value not() {
        return map(UnaryFn.NOT);
    }

    public Value add(Value other) {
        return map(BinaryFn.ADD, other);
    }

    public Value add(double other) {
        return add(literal(other));
    }

    public Value sub(Value other) {
        return map(BinaryFn.SUB, other);
    }

    public Value sub(double other) {
        return sub(literal(other));
    }

    public Value mul(Value other) {
        return map(BinaryFn.MUL, other);
    }

    public Value mul(double other) {
        return mul(literal(other));
    }

    public Value div(Value other) {
        return map(BinaryFn.DIV, other);
    }

    public Value div(double other) {
        return div(literal(other));
    }

    public Value floorDiv(Value other) {
        return map(BinaryFn.FLOOR_DIV, other);
    }

    public Value mod(Value other) {
        return map(BinaryFn.MOD, other);
    }

    public Value max(Value other) {
        return map(BinaryFn.MAX, other);
    }

    public Value max(double other) {
        return max(literal(other));
    }

    public Value min(Value other) {
        return map(BinaryFn.MIN, other);
    }

    public Value min(double other) {
        return min(literal(other));
    }

    public Value and(Value other) {
        return map(BinaryFn.AND, other);
    }

    public Value or(Value other) {
        return map(BinaryFn.OR, other);
    }

    public Value eq(Value other) {
        return map(BinaryFn.EQUAL, other);
    }

    public Value eq(double other) {
        return eq(literal(other));
    }

    public Value ne(Value other) {
        return map(BinaryFn.NOT_EQUAL, other);
    }

    public Value ne(double other) {
        return ne(literal(other));
    }

    public Value lt(Value other) {
        return map(BinaryFn.LESS, other);
    }

    public Value lt(double other) {
        return lt(literal(other));
    }

    public Value le(Value other) {
        return map(BinaryFn.LESS_EQUAL, other);
    }

    public Value le(double other) {
        return le(literal(other));
    }

    public Value gt(Value other) {
        return other.map(BinaryFn.LESS, this);
    }

    public Value gt(double other) {
        return gt(literal(other));
    }

    public Value ge(Value other) {
        return other.map(BinaryFn.LESS_EQUAL, this);
    }

    public Value ge(double other) {
        return ge(literal(other));
    }

    /** Where this condition holds the one, and elsewhere the other. */
    public Value select(Value ifTrue, Value ifFalse) {
        return apply(new ElementOps.Select(), ifTrue, ifFalse);
    }

    /** Refuses the run, with {@code complaint} as the cause, unless all of this condition is true. */
    public void require(String complaint) {
        builder().applyAll(new ControlOps.Assert(complaint), List.of(this));
    }

    /** This value, known to have the rank; any other is refused. It spares later operators from being deferred. */
    public Value withRank(int rank) {
        return type.hasRank() && rank() == rank ? this : apply(new ShapeOps.AssumeRank(rank));
    }

    /** One size may be -1. */
    public Value reshape(Object... sizes) {
        return apply(new ShapeOps.Reshape(false), builder().vector(sizes));
    }

    public Value flatten() {
        return type.hasRank() ? merge(0, rank()) : reshape(-1);
    }

    /** The only element, with no axes. */
    public Value scalar() {
        return type.hasRank() ? regroup(List.of()) : reshape();
    }

    /** Merges axes {@code from} up to {@code to} into one, which has size 1 if there are none. */
    public Value merge(int from, int to) {
        OperandException.require(to - from <= rank(), "%s has fewer than %s axes", this, to - from);
        List<Integer> counts = new ArrayList<>(Collections.nCopies(rank() - (to - from), 1));
        counts.add(from, to - from);
        return regroup(counts);
    }

    /** Inserts an axis of size 1, which becomes axis {@code axis} of the result. */
    public Value unsqueeze(int axis) {
        int at = Type.axis(axis, rank() + 1);
        return merge(at, at);
    }

    /** Adds axes of size 1 at the front, up to the rank. */
    public Value padRank(int rank) {
        return rank() >= rank ? this : alignAt(rank - rank(), rank);
    }

    /** Surrounds the axes with others of size 1, so that they start at {@code first} of {@code rank}. */
    public Value alignAt(int first, int rank) {
        OperandException.require(
                first >= 0 && first + rank() <= rank, "%s does not fit at axis %s of %s", type, first, rank);
        return regroup(IntStream.range(0, rank)
                .mapToObj(i -> i >= first && i < first + rank() ? 1 : 0)
                .toList());
    }

    /** Removes axes that have size 1; any other size is refused. */
    public Value squeeze(int... axes) {
        Set<Integer> dropped = Arrays.stream(axes).mapToObj(this::axis).collect(Collectors.toSet());
        if (!dropped.stream().allMatch(axis -> type.dim(axis).is(1))) {
            return apply(new ShapeOps.Squeeze(dropped.stream().sorted().toList()));
        }
        List<Integer> counts = new ArrayList<>();
        int pending = 0;
        for (int axis = 0; axis < rank(); axis++) {
            pending++;
            if (!dropped.contains(axis)) {
                counts.add(pending);
                pending = 0;
            }
        }
        return regroup(counts);
    }

    private Value regroup(List<Integer> counts) {
        return counts.equals(Collections.nCopies(rank(), 1)) ? this : apply(new ShapeOps.Regroup(List.copyOf(counts)));
    }

    public Value transpose(int... order) {
        Value x = withRank(order.length);
        List<Integer> axes = Arrays.stream(order).mapToObj(x::axis).toList();
        return IntStream.range(0, order.length).allMatch(i -> axes.get(i) == i)
                ? x
                : x.apply(new ShapeOps.Transpose(axes));
    }

    public Value moveAxis(int from, int to) {
        List<Integer> order = IntStream.range(0, rank()).boxed().collect(Collectors.toCollection(ArrayList::new));
        order.add(axis(to), order.remove(axis(from)));
        return transpose(order.stream().mapToInt(Integer::intValue).toArray());
    }

    public Value broadcast(Object... sizes) {
        return apply(new ShapeOps.Broadcast(), builder().vector(sizes));
    }

    /** Python's {@code [start:end]} on one axis; each bound is a number or a value. */
    public Value slice(int axis, Object start, Object end) {
        return slice(axis, start, end, 1);
    }

    public Value slice(int axis, Object start, Object end, long step) {
        return apply(
                new ShapeOps.Slice(List.of(axis(axis)), List.of(step)),
                builder().vector(start),
                builder().vector(end));
    }

    /** Python's {@code [index]} on one axis, which goes away. */
    public Value at(int axis, long index) {
        return gather(axis, builder().scalar(DType.INT64, index));
    }

    public Value gather(int axis, Value indices) {
        return apply(new IndexOps.Gather(axis(axis)), indices);
    }

    /** Reduces the axes, keeping them with size 1. */
    public Value reduce(Reduction reduction, int... axes) {
        List<Integer> sorted =
                Arrays.stream(axes).map(this::axis).distinct().sorted().boxed().toList();
        return sorted.isEmpty() ? this : apply(new ReduceOps.Reduce(reduction, sorted));
    }

    /** Reduces everything to a scalar. */
    public Value reduceAll(Reduction reduction) {
        return flatten().reduce(reduction, 0).scalar();
    }

    public Value matmul(Value other) {
        return apply(new NetworkOps.MatMul(false, false), other);
    }

    @Override
    public String toString() {
        return type.toString();
    }
}
