package dev.paddock.ops;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Iterator;
import java.util.List;

/**
 * Tensor arrays. The operand of an array has an array for each part: one of values, one of imaginary parts if it needs
 * that, and one for each level of sequence offsets.
 */
final class ArrayLowerings {
    private ArrayLowerings() {}

    static void register(Lowerings table) {
        table.addMany("create_array", op -> give(op, "out", create(op.builder(), op.dtype("dtype", DType.FLOAT32))));
        table.addAnyType("array_write_ array x i", ArrayLowerings::write).legacy("write_to_array");
        table.addAnyType("array_read array i", ArrayLowerings::read).legacy("read_from_array array=X");
        table.addAnyType(
                        "array_length x",
                        op -> give(op, "out", Operand.of(length(op.operand("x")).flatten())))
                .legacy("lod_array_length");
        table.addAnyType("array_pop input -> array_out out", ArrayLowerings::pop);
        table.addAnyType("array_to_tensor x -> out out_index", ArrayLowerings::join)
                .legacy("tensor_array_to_tensor");
        table.addAnyType(
                "slice_array input starts ends",
                op -> give(op, "out", slice(op.operand("input"), op.vector("starts"), op.vector("ends"), 1)));
        table.addAnyType(
                "slice_array_dense input starts",
                op -> give(op, "out", read(op.operand("input"), op.vector("starts"))));
    }

    static Operand create(Builder builder, DType dtype) {
        return Operand.of(builder.apply(new ArrayOps.Create(DTypes.real(dtype))));
    }

    static void give(OpContext op, String result, Operand operand) {
        op.dropLod();
        op.resultOperands(result, List.of(operand));
    }

    static Value length(Operand array) {
        return array.value().apply(new ArrayOps.Length());
    }

    /** The element at a position, with its sequence offsets. */
    static Operand read(Operand array, Value position) {
        Operand element = array.withLod(List.of()).map(part -> part.apply(new ArrayOps.Read(false), position));
        return element.withLod(array.lod().stream()
                .map(level -> level.apply(new ArrayOps.Read(true), position))
                .toList());
    }

    /** Python's {@code [start:end:step]}. */
    static Operand slice(Operand array, Value start, Value end, long step) {
        Value positions = start.builder().iota(length(array)).slice(0, start, end, step);
        return array.map(part -> part.apply(new ArrayOps.Pick(), positions));
    }

    private static void read(OpContext op) {
        Value position = op.input("i");
        position.ge(0).require("the index is negative, and so out of range");
        give(op, "out", read(op.operand("array"), position));
    }

    private static void write(OpContext op) {
        Operand element = op.operand("x");
        Operand array = op.has("array")
                ? op.operand("array")
                : create(op.builder(), element.value().dtype());
        Parts common = Parts.of(array).union(Parts.of(element));
        Iterator<Value> parts = common.fit(element).parts().iterator();
        Value position = op.input("i");
        give(op, "out", common.fit(array).map(part -> part.apply(new ArrayOps.Write(), position, parts.next())));
    }

    private static void pop(OpContext op) {
        Operand array = op.operand("input");
        Value index = op.scalar("index", DType.INT64, -1);
        Value position = index.lt(0).select(index.add(length(array)), index);
        position.ge(0).require("the index is out of range");
        give(op, "out", read(array, position));
        give(op, "array_out", array.map(part -> part.apply(new ArrayOps.Remove(), position)));
    }

    private static void join(OpContext op) {
        Operand array = op.operand("x").withLod(List.of());
        int axis = op.integer("axis", 0);
        give(op, "out", array.map(part -> part.apply(new ArrayOps.Join(axis, op.flag("use_stack", false)))));
        op.result("out_index", array.value().apply(new ArrayOps.Extents(axis)).cast(DType.INT32));
    }
}
