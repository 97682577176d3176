package dev.paddock.tensor;

/** The two 16-bit float formats. Narrowing rounds to nearest, ties to even. */
final class Halves {
    private static final float SMALLEST_NORMAL = 0x1p-14f;
    private static final float OVERFLOW = 65520f;

    private Halves() {}

    static float fromFloat16(short bits) {
        int exponent = (bits >> 10) & 0x1f;
        int fraction = bits & 0x3ff;
        float magnitude;
        if (exponent == 0) {
            magnitude = fraction * 0x1p-24f;
        } else if (exponent == 0x1f) {
            magnitude = fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
        } else {
            magnitude = Float.intBitsToFloat(((exponent + 112) << 23) | (fraction << 13));
        }
        return bits < 0 ? -magnitude : magnitude;
    }

    static short toFloat16(float value) {
        int sign = (Float.floatToRawIntBits(value) >>> 16) & 0x8000;
        float magnitude = Math.abs(value);
        if (Float.isNaN(value)) {
            return 0x7e00;
        }
        if (magnitude >= OVERFLOW) {
            return (short) (sign | 0x7c00);
        }
        if (magnitude < SMALLEST_NORMAL) {
            return (short) (sign | (int) Math.rint(magnitude * 0x1p24));
        }
        int bits = Float.floatToRawIntBits(magnitude);
        return (short) (sign | (((bits + 0xfff + ((bits >> 13) & 1)) >> 13) - (112 << 10)));
    }

    static float fromBfloat16(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    static short toBfloat16(float value) {
        int bits = Float.floatToRawIntBits(value);
        return Float.isNaN(value) ? 0x7fc0 : (short) ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
    }

    /** The nearest value that {@code type}, one of the types held as floats, can represent. */
    static float round(DType type, float value) {
        if (type == DType.FLOAT32) {
            return value;
        }
        return type == DType.FLOAT16 ? fromFloat16(toFloat16(value)) : fromBfloat16(toBfloat16(value));
    }
}
