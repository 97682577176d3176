package dev.paddock.tensor;

import java.util.Locale;
import java.util.Optional;

/** An element type. It prints as Paddle spells it. */
public enum DType {
    BOOL(1, byte.class),
    UINT8(1, byte.class),
    INT8(1, byte.class),
    INT16(2, int.class),
    INT32(4, int.class),
    INT64(8, long.class),
    FLOAT16(2, float.class),
    BFLOAT16(2, float.class),
    FLOAT32(4, float.class),
    FLOAT64(8, double.class),
    /** Only programs declare complex types; the engine computes on the real and imaginary parts. */
    COMPLEX64(8, void.class),
    COMPLEX128(16, void.class);

    private final int bytes;
    private final Class<?> storage;

    DType(int bytes, Class<?> storage) {
        this.bytes = bytes;
        this.storage = storage;
    }

    /** The type that Paddle calls {@code name}, such as {@code float32}. */
    public static Optional<DType> named(String name) {
        for (DType type : values()) {
            if (type.toString().equals(name)) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }

    /** The size of one element in a file or on the wire. */
    public int bytes() {
        return bytes;
    }

    /** The component type of the array that holds a tensor's elements. 16-bit floats are held widened. */
    public Class<?> storage() {
        return storage;
    }

    public boolean isFloat() {
        return storage == float.class || storage == double.class;
    }

    public boolean isComplex() {
        return this == COMPLEX64 || this == COMPLEX128;
    }

    public boolean isInteger() {
        return this != BOOL && !isFloat() && !isComplex();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
