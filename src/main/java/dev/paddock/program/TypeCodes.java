package dev.paddock.program;

import dev.paddock.tensor.DType;
import java.util.Map;

/** The numbers by which ProgramDesc and parameter files name element types, in attributes too. */
public final class TypeCodes {
    public static final Map<Long, DType> ELEMENTS = Map.ofEntries(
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

    private TypeCodes() {}
}
