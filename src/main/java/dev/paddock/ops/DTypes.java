package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.program.TypeCodes;
import dev.paddock.tensor.DType;
import java.util.Optional;

/** Element types as attributes spell them. */
final class DTypes {
    private DTypes() {}

    /** Whether the attribute says that no type was chosen. */
    static boolean isUndefined(Object attribute) {
        return attribute.equals(-1L) || attribute.toString().startsWith("Undefined");
    }

    static Optional<DType> of(Object attribute) {
        return attribute instanceof Long code
                ? Optional.ofNullable(TypeCodes.ELEMENTS.get(code))
                : DType.named(attribute.toString());
    }

    /** The type of a complex type's parts; any other type itself. */
    static DType real(DType dtype) {
        return dtype == DType.COMPLEX64 ? DType.FLOAT32 : dtype == DType.COMPLEX128 ? DType.FLOAT64 : dtype;
    }

    /** Paddle computes 16-bit floats, and real functions of integers, in float32. */
    static Value widened(Value x) {
        return x.dtype() == DType.FLOAT64 ? x : x.cast(DType.FLOAT32);
    }
}
