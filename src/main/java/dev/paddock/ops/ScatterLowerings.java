package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/** Operators that write at indices. */
final class ScatterLowerings {
    private ScatterLowerings() {}

    static void register(Lowerings table) {
        table.add("scatter x index updates", ScatterLowerings::scatter).legacy("scatter index=Ids");
        table.add("scatter_nd_add x index updates", ScatterLowerings::scatterNdAdd)
                .legacy();
        table.add("index_add x index add_value", ScatterLowerings::indexAdd).legacy();
        table.add("index_put x indices value", ScatterLowerings::indexPut).legacy();
        table.add("put_along_axis arr indices values", ScatterLowerings::putAlongAxis)
                .legacy(
                        "put_along_axis arr=Input indices=Index values=Value axis=Axis reduce=Reduce include_self=Include_self out=Result");
        table.add(
                "masked_fill x mask value",
                op -> op.input("mask")
                        .select(op.input("value").cast(op.input("x").dtype()), op.input("x")));
    }

    /** Without {@code overwrite}, the rows that are named become the sums of their updates. */
    private static Value scatter(OpContext op) {
        Value x = op.input("x");
        Value index = Indices.column(Indices.of(op, "index"));
        Value updates = op.input("updates");
        if (index.rank() == 0) {
            updates = updates.reshape(x.sizes(1, x.rank()));
        } else if (!updates.type().dim(0).equals(index.type().dim(0))) {
            updates = updates.slice(0, 0, index.size(0)); // Paddle ignores spare rows.
        }
        if (op.flag("overwrite", true)) {
            return Indices.scatter(x, 0, index, updates, Combine.REPLACE);
        }
        Value cleared = Indices.scatter(x, 0, index, x.literal(0).broadcast(updates.shape()), Combine.REPLACE);
        return Indices.scatter(cleared, 0, index, updates, Combine.ADD);
    }

    private static Value scatterNdAdd(OpContext op) {
        Value x = op.input("x");
        Value index = Indices.of(op, "index");
        return writeRows(x, index.dim(-1), IndexLowerings.rowsOf(x, index), op.input("updates"), Combine.ADD);
    }

    /** Writes at positions along the first {@code depth} axes, merged. */
    private static Value writeRows(Value x, int depth, Value rows, Value updates, Combine combine) {
        Value shape = x.shape(); // Taken first, so that the write is the last use of x, and needs no copy.
        return x.merge(0, depth)
                .apply(new IndexOps.Scatter(0, combine), rows, updates)
                .reshape(shape);
    }

    private static Value indexAdd(OpContext op) {
        Value index = Indices.of(op, "index").withRank(1);
        return Indices.scatter(op.input("x"), op.integer("axis", 0), index, op.input("add_value"), Combine.ADD);
    }

    /** NumPy's {@code x[a, b] = value}, in which a mask stands for the coordinates of its true elements. */
    private static Value indexPut(OpContext op) {
        Value x = op.input("x");
        List<Value> coordinates = new ArrayList<>();
        for (Value index : op.inputs("indices")) {
            if (index.dtype() == DType.BOOL) {
                require(index.rank() > 0, "a mask has no axes");
                for (int axis = 0; axis < index.rank(); axis++) {
                    Sizes.requireEqual(
                            index.size(axis),
                            x.size(coordinates.size() + axis),
                            "a mask does not have the sizes of the axes that it covers");
                }
                coordinates.addAll(Indices.nonZero(index));
            } else {
                coordinates.add(Indices.widened(index));
            }
        }
        require(!coordinates.isEmpty(), "it has no indices");
        Value rows = Indices.flat(x, coordinates);
        Value shape = op.builder().vector(rows.shape(), x.sizes(coordinates.size(), x.rank()));
        Value updates =
                SliceLowerings.trimmedTo(op.input("value"), shape.dim(0)).broadcast(shape);
        return writeRows(
                x, coordinates.size(), rows, updates, op.flag("accumulate", false) ? Combine.ADD : Combine.REPLACE);
    }

    private static Value putAlongAxis(OpContext op) {
        Value x = op.input("arr").padRank(1);
        Value index = Indices.of(op, "indices").padRank(1);
        int axis = x.axis(op.integer("axis", 0));
        Value values = op.input("values").padRank(1);
        for (int i = 0; i < index.rank(); i++) {
            if (!values.type().dim(i).equals(index.type().dim(i))) {
                values = values.slice(i, 0, index.size(i));
            }
        }
        Indices.check(index, x.size(axis));
        Target target = new Target(axis, index);
        String reduce = op.choice("reduce", "assign", "add", "mul", "multiply", "mean", "amax", "amin");
        boolean withSelf = op.flag("include_self", true);
        Value result = switch (reduce) {
            case "assign" -> target.put(x, values, Combine.REPLACE);
            case "add" -> target.put(withSelf ? x : target.fill(x, 0), values, Combine.ADD);
            case "mean" -> mean(op, target, x, values, withSelf);
            case "amax", "amin" ->
                target.put(
                        withSelf ? x : target.put(x, values, Combine.REPLACE),
                        values,
                        reduce.equals("amax") ? Combine.MAX : Combine.MIN);
            default -> target.put(withSelf ? x : target.fill(x, 1), values, Combine.MUL);
        };
        return op.input("arr").rank() == 0 ? result.scalar() : result;
    }

    /** Paddle 3.0 and earlier round a mean of integers towards zero, and later releases round it down. */
    private static Value mean(OpContext op, Target target, Value x, Value values, boolean withSelf) {
        Value one = x.builder().scalar(DType.INT64, 1);
        Value ones = one.broadcast(x.shape());
        Value counts = target.put(withSelf ? ones : target.fill(ones, 0), one.broadcast(values.shape()), Combine.ADD);
        Value sums = target.put(withSelf ? x : target.fill(x, 0), values, Combine.ADD);
        Value divisor = counts.cast(x.dtype());
        return !x.dtype().isFloat() && Layers.isAfterPaddle30(op) ? sums.floorDiv(divisor) : sums.div(divisor);
    }

    /** The elements that an index names along an axis. */
    private record Target(int axis, Value index) {
        Value put(Value x, Value values, Combine combine) {
            return x.apply(new IndexOps.ScatterElements(axis, combine), index, values);
        }

        Value fill(Value x, long value) {
            return put(x, x.literal(value).broadcast(index.shape()), Combine.REPLACE);
        }
    }
}
