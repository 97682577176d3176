package dev.paddock.device.cuda;

import dev.paddock.graph.Constant;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Type;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tensor during a run: on the host, on the device, or both. */
final class Datum {
    /** What its elements depend on. */
    enum Kind {
        /** Nothing. All runs share it, and none may change it. */
        CONSTANT,
        /** The shapes of the inputs alone. */
        FROM_SHAPES,
        VARYING
    }

    static final int NO_INPUT = -1;

    final Kind kind;
    final DType dtype;
    final int[] shape;
    final int size;
    /** Which of the run's inputs has these very elements. */
    int input = NO_INPUT;

    @Nullable
    Tensor host;

    BlockPool.@Nullable Block block;

    /** A large constant is not kept on the host, but can be made again. */
    @Nullable
    Constant recipe;

    /** Whether the block holds it with its axes in the order that its reader asked for. */
    boolean isPacked;

    int holders;
    private @Nullable Storage storage;

    Datum(Kind kind, DType dtype, int[] shape) {
        this.kind = kind;
        this.dtype = dtype;
        this.shape = shape;
        this.size = Tensor.sizeOf(shape);
    }

    static Datum of(Kind kind, Tensor tensor) {
        Datum datum = new Datum(kind, tensor.dtype(), tensor.shape());
        datum.host = tensor;
        return datum;
    }

    Datum place(BlockPool.Block where, Storage how) {
        block = where;
        storage = how;
        return this;
    }

    long address() {
        return Objects.requireNonNull(block).address;
    }

    Storage storage() {
        return Objects.requireNonNull(storage);
    }

    boolean isConstant() {
        return kind != Kind.VARYING;
    }

    /** A negative axis counts from the end. */
    int dim(int axis) {
        return shape[axis < 0 ? axis + shape.length : axis];
    }

    /** The product of the sizes of axes {@code from} up to {@code to}. */
    int size(int from, int to) {
        return Tensor.sizeOf(Arrays.copyOfRange(shape, from, to));
    }

    /** Without contents. */
    Type type() {
        return Type.of(dtype, Arrays.stream(shape).mapToObj(Dim::of).toArray(Dim[]::new));
    }
}
