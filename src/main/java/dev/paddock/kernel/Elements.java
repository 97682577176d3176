package dev.paddock.kernel;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;

/**
 * Moves runs of elements between tensors and buffers, so that one loop serves many element types. Floats are worked on
 * as doubles, and integers and booleans as longs: never as floating point.
 */
public final class Elements {
    /** A buffer of this many elements stays in the first cache. */
    static final int CHUNK = 512;

    private Elements() {}

    public static void read(Tensor source, int from, double[] buffer, int count) {
        if (source.array() instanceof float[] floats) {
            for (int i = 0; i < count; i++) {
                buffer[i] = floats[from + i];
            }
        } else {
            for (int i = 0; i < count; i++) {
                buffer[i] = source.getDouble(from + i);
            }
        }
    }

    public static void write(double[] buffer, Tensor target, int from, int count) {
        if (target.dtype() == DType.FLOAT32) {
            float[] floats = target.floats();
            for (int i = 0; i < count; i++) {
                floats[from + i] = (float) buffer[i];
            }
        } else {
            for (int i = 0; i < count; i++) {
                target.setDouble(from + i, buffer[i]);
            }
        }
    }

    public static void read(Tensor source, int from, long[] buffer, int count) {
        if (source.array() instanceof byte[] bytes) {
            int mask = source.dtype() == DType.UINT8 ? 0xff : -1;
            for (int i = 0; i < count; i++) {
                buffer[i] = bytes[from + i] & mask;
            }
        } else {
            for (int i = 0; i < count; i++) {
                buffer[i] = source.getLong(from + i);
            }
        }
    }

    public static void write(long[] buffer, Tensor target, int from, int count) {
        if (target.dtype() == DType.FLOAT32) {
            float[] floats = target.floats();
            for (int i = 0; i < count; i++) {
                floats[from + i] = (float) buffer[i];
            }
        } else {
            for (int i = 0; i < count; i++) {
                target.setLong(from + i, buffer[i]);
            }
        }
    }

    static void clear(Tensor tensor) {
        if (tensor.size() > 0) {
            tensor.setLong(0, 0);
            repeat(tensor.array(), 0, 1, tensor.size());
        }
    }

    /** Fills {@code total} elements from {@code from} on with copies of the first {@code period} of them. */
    static void repeat(Object array, int from, int period, int total) {
        for (long done = period; done < total; done *= 2) {
            System.arraycopy(array, from, array, from + (int) done, (int) Math.min(done, total - done));
        }
    }
}
