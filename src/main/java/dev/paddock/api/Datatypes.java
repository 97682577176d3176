package dev.paddock.api;

import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The protocol's names for element types. Its UINT16, UINT32, UINT64 and BYTES are in no Paddle signature. */
public final class Datatypes {
    private static final List<DType> CARRIED =
            Arrays.stream(DType.values()).filter(type -> !type.isComplex()).toList();

    private Datatypes() {}

    public static String nameOf(DType type) {
        return switch (type) {
            case FLOAT16 -> "FP16";
            case BFLOAT16 -> "BF16";
            case FLOAT32 -> "FP32";
            case FLOAT64 -> "FP64";
            case BOOL, UINT8, INT8, INT16, INT32, INT64, COMPLEX64, COMPLEX128 -> type.name();
        };
    }

    static Optional<DType> named(String name) {
        for (DType type : CARRIED) {
            if (nameOf(type).equals(name)) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }

    static List<String> names() {
        return CARRIED.stream().map(Datatypes::nameOf).toList();
    }
}
