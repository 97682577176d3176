package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Map;
import java.util.Optional;

/** Element types as attributes spell them. */
final class DTypes {
    private static final Map<Long, DType> BY_CODE = Map.ofEntries(
            Map.entry(0L, DType.BOOL),
            Map.entry(1L, DType.INT16),
            Map.entry(2L, DType.INT32),
            Map.entry(3L, DType.INT64),
            Map.entry(4L, DType.FLOAT16),
            Map.entry(5L, DType.FLOAT32),
            Map.entry(6L, DType.FLOAT64),
            Map.entry(20L, DType.UINT8),
            Map.entry(21L, DType.INT8),
            Map.entry(22L, DType.BFLOAT16),
            Map.entry(23L, DType.COMPLEX64),
            Map.entry(24L, DType.COMPLEX128));

    private DTypes() {}

    /** Whether the attribute says that no type was chosen. */
    static boolean isUndefined(Object attribute) {
        return attribute.equals(-1L) || attribute.toString().startsWith("Undefined");
    }

    static Optional<DType> of(Object attribute) {
        return attribute instanceof Long code
                ? Optional.ofNullable(BY_CODE.get(code))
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
