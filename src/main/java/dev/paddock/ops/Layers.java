package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Small formulas that the layers of networks share. */
final class Layers {
    private Layers() {}

    /** An operand that must be floating point, with 16-bit floats widened. */
    static Value real(Value x) {
        Domain.FLOAT.check(x.type(), "the operand");
        return DTypes.widened(x);
    }

    /** Applies a formula to floats, rounding to a 16-bit type only once, at the end. */
    static Value widely(Value x, UnaryOperator<Value> formula) {
        return formula.apply(real(x)).cast(x.dtype());
    }

    /** An operand in the type of the data that it meets: half-precision models keep some weights in float32. */
    static Value like(OpContext op, String name, Value data) {
        return op.input(name).cast(data.dtype());
    }

    /** Adds the named operand, if there is one. */
    static Value plus(OpContext op, String name, Value x) {
        return op.has(name) ? x.add(like(op, name, x)) : x;
    }

    /** Whether the file's writer computes as Paddle 3.3 does, rather than as 3.0 and earlier do. */
    static boolean isAfterPaddle30(OpContext op) {
        return op.dialect().isPir() && op.dialect().version() > 1;
    }

    static Value pow(Value x, double exponent) {
        return exponent == 2 ? x.mul(x) : exponent == 0.5 ? x.sqrt() : x.map(BinaryFn.POW, x.literal(exponent));
    }

    /** log(1 + exp(x)), without overflow. */
    static Value softplus(Value x) {
        return x.abs().neg().exp().map(UnaryFn.LOG1P).add(x.max(0));
    }

    /** The axes of {@code x} from {@code first} on. */
    static int[] axesFrom(int first, Value x) {
        return IntStream.range(first, x.rank()).toArray();
    }

    /** An attribute that counts something. */
    static int positive(OpContext op, String name, int fallback) {
        int count = op.integer(name, fallback);
        OperandException.require(count > 0, "its attribute '%s' is %s, but must be positive", name, count);
        return count;
    }

    /** Splits an axis in two, of which the first has size {@code count}. */
    static Value splitInto(Value x, int axis, int count) {
        return x.reshape(x.sizes(0, axis), count, share(x, axis, count), x.sizes(axis + 1, x.rank()));
    }

    /** Splits an axis in two, of which the second has size {@code length}. */
    static Value splitBy(Value x, int axis, int length) {
        return x.reshape(x.sizes(0, axis), share(x, axis, length), length, x.sizes(axis + 1, x.rank()));
    }

    private static Value share(Value x, int axis, int divisor) {
        Value size = x.size(axis);
        return size.floorDiv(size.literal(divisor));
    }

    /** Refuses a run in which two operands differ in shape, where broadcasting would hide a mistake. */
    static void requireSameShape(Value x, Value y, String roles) {
        OperandException.require(x.rank() == y.rank(), "%s are %s and %s, but must have one shape", roles, x, y);
        if (!x.type().dims().equals(y.type().dims())) {
            x.shape().eq(y.shape()).require(roles + " must have one shape");
        }
    }
}
