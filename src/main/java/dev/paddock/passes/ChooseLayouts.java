package dev.paddock.passes;

import dev.paddock.graph.ElementOps;
import dev.paddock.graph.GradientOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each value a layout, so that transposes are put off until an operator cannot work around one, and mostly cancel.
 * This is what keeps an image channels-last from the first convolution to the last.
 */
final class ChooseLayouts extends Rewrite {
    /** A value whose axis i is axis {@code order[i]} of {@code stored}. */
    private record Laid(Value stored, List<Integer> order) {
        int storedAxis(int axis) {
            return order.get(axis);
        }

        /** For each stored axis, the value's own. */
        int[] inverse() {
            return IntStream.range(0, order.size()).map(order::indexOf).toArray();
        }
    }

    private final Map<Value, Laid> layouts = new HashMap<>();

    ChooseLayouts(Graph source) {
        super(source);
    }

    @Override
    Value replacement(Value old) {
        return layouts.containsKey(old)
                ? transposed(old, IntStream.range(0, old.rank()).toArray())
                : super.replacement(old);
    }

    /** The old value, transposed, by at most one transpose of what is stored. */
    private Value transposed(Value old, int[] order) {
        Laid laid = layouts.get(old);
        return laid == null
                ? super.replacement(old).transpose(order)
                : laid.stored()
                        .transpose(Arrays.stream(order).map(laid::storedAxis).toArray());
    }

    private boolean lay(Node node, Value stored, List<Integer> order) {
        if (IntStream.range(0, order.size()).allMatch(axis -> order.get(axis) == axis)) {
            replace(node.output(), stored);
        } else {
            layouts.put(node.output(), new Laid(stored, order));
        }
        return true;
    }

    @Override
    boolean rewrite(Node node) {
        Op op = node.op();
        if (op instanceof ShapeOps.Transpose transpose) {
            Laid laid = layouts.get(node.input(0));
            return laid == null
                    ? lay(node, replacement(node.input(0)), transpose.order())
                    : lay(
                            node,
                            laid.stored(),
                            transpose.order().stream().map(laid::storedAxis).toList());
        } else if (op instanceof ElementOps.Elementwise || op instanceof ShapeOps.Concat) {
            return keepCommonLayout(node);
        } else if (op instanceof NetworkOps.MatMul product) {
            return absorbIntoProduct(node, product);
        }
        Laid laid = node.inputs().isEmpty() ? null : layouts.get(node.input(0));
        return laid != null && keepLayout(node, laid);
    }

    private boolean keepCommonLayout(Node node) {
        Type result = node.output().type();
        if (!result.hasRank()) {
            return false;
        }
        Optional<Laid> chosen = node.inputs().stream()
                .filter(input -> input.rank() == result.rank())
                .map(layouts::get)
                .filter(Objects::nonNull)
                .findFirst();
        // Where one side must be transposed anyway, images go channels-last and sequences stay as they are.
        boolean mixed = node.inputs().stream()
                .anyMatch(input -> !input.isConstant() && input.rank() == result.rank() && !layouts.containsKey(input));
        if (chosen.isEmpty() || (mixed && result.rank() < 4)) {
            return false;
        }
        int[] inverse = chosen.get().inverse();
        List<Value> inputs = node.inputs().stream()
                .map(input -> input.rank() == result.rank()
                        ? transposed(input, inverse)
                        : input.type().elementCount().is(1)
                                ? replacement(input)
                                : replacement(input).padRank(result.rank()).transpose(inverse))
                .toList();
        Op op = node.op() instanceof ShapeOps.Concat concat
                ? new ShapeOps.Concat(chosen.get().storedAxis(concat.axis()))
                : node.op();
        return lay(node, builder.apply(op, inputs), chosen.get().order());
    }

    /** A product reads either order of its last two axes, so each operand keeps the innermost axis that it has. */
    private boolean absorbIntoProduct(Node node, NetworkOps.MatMul product) {
        boolean[] flags = {product.transposeA(), product.transposeB()};
        List<Value> inputs = new ArrayList<>();
        for (Value input : node.inputs()) {
            Laid laid = layouts.get(input);
            int rank = input.rank();
            int[] order = IntStream.range(0, rank).toArray();
            if (laid != null && inputs.size() < 2 && laid.storedAxis(rank - 2) == rank - 1) {
                order[rank - 1] = rank - 2;
                order[rank - 2] = rank - 1;
                flags[inputs.size()] ^= true;
            }
            inputs.add(transposed(input, order));
        }
        replace(node.output(), builder.apply(new NetworkOps.MatMul(flags[0], flags[1]), inputs));
        return true;
    }

    /** Applies an operator to what is stored, where only its axes need renaming. */
    private boolean keepLayout(Node node, Laid laid) {
        Op op = node.op();
        Value x = laid.stored();
        if (op instanceof ShapeOps.ShapeOf) {
            replace(node.output(), x.shape().gather(0, builder.vector(laid.order())));
            return true;
        } else if (op instanceof ShapeOps.Regroup regroup) {
            return regroup(node, regroup, laid);
        } else if (op instanceof GradientOps.SumTo
                && node.input(1).type().elementCount().is(x.rank())) {
            return lay(
                    node,
                    x.apply(op, replacement(node.input(1)).gather(0, builder.vector(laid.inverse()))),
                    laid.order());
        } else if (op instanceof ShapeOps.Pad) {
            List<Value> in = replacements(node.inputs().subList(1, 4));
            Value inverse = builder.vector(laid.inverse());
            return lay(
                    node,
                    x.apply(
                            op,
                            in.get(0).flatten().gather(0, inverse),
                            in.get(1).flatten().gather(0, inverse),
                            in.get(2)),
                    laid.order());
        }
        Op renamed = renameAxes(node, laid);
        return renamed != null
                && lay(
                        node,
                        x.apply(
                                renamed,
                                replacements(node.inputs()
                                                .subList(1, node.inputs().size()))
                                        .toArray(new Value[0])),
                        laid.order());
    }

    private static @Nullable Op renameAxes(Node node, Laid laid) {
        Op op = node.op();
        int last = laid.order().size() - 1;
        if (op instanceof ReduceOps.Reduce reduce) {
            return new ReduceOps.Reduce(
                    reduce.reduction(),
                    reduce.axes().stream().map(laid::storedAxis).sorted().toList());
        } else if (op instanceof ReduceOps.ArgExtreme extreme) {
            return new ReduceOps.ArgExtreme(laid.storedAxis(extreme.axis()), extreme.largest());
        } else if (op instanceof ReduceOps.Softmax softmax && laid.storedAxis(softmax.axis()) == last) {
            return new ReduceOps.Softmax(last);
        } else if (op instanceof ShapeOps.Slice slice) {
            return new ShapeOps.Slice(
                    slice.axes().stream().map(laid::storedAxis).toList(), slice.steps());
        } else if (op instanceof IndexOps.Gather gather && node.input(1).rank() == 1) {
            return new IndexOps.Gather(laid.storedAxis(gather.axis()));
        }
        return null;
    }

    /** Axes can be merged in place if they are neighbours in storage too. Those of size 1 can be anywhere. */
    private boolean regroup(Node node, ShapeOps.Regroup regroup, Laid laid) {
        Value x = node.input(0);
        List<Integer> wide = IntStream.range(0, x.rank())
                .filter(axis -> !x.type().dim(axis).is(1))
                .map(laid::storedAxis)
                .boxed()
                .toList();
        List<Integer> stored = wide.stream().sorted().toList();
        // The last stored axis of each output axis, or -1 if it has size 1.
        List<Integer> ends = new ArrayList<>();
        int axis = 0;
        int seen = 0;
        for (int count : regroup.counts()) {
            List<Integer> group = IntStream.range(axis, axis + count)
                    .map(laid::storedAxis)
                    .filter(wide::contains)
                    .boxed()
                    .toList();
            if (Collections.indexOfSubList(stored, group) < 0) {
                return false;
            }
            ends.add(group.isEmpty() ? -1 : group.get(group.size() - 1));
            axis += count;
            seen += group.size();
        }
        if (wide.equals(stored) || seen < wide.size()) {
            return false;
        }
        List<Integer> byPlace = IntStream.range(0, ends.size())
                .boxed()
                .sorted(Comparator.comparing(ends::get))
                .toList();
        List<Integer> counts = new ArrayList<>();
        int next = 0;
        for (int output : byPlace) {
            counts.add(Math.max(0, ends.get(output) + 1 - next));
            next = Math.max(next, ends.get(output) + 1);
        }
        return lay(
                node,
                laid.stored().apply(new ShapeOps.Regroup(counts)),
                IntStream.range(0, ends.size()).mapToObj(byPlace::indexOf).toList());
    }
}
