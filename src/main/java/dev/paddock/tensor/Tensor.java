package dev.paddock.tensor;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * A dense, row-major tensor over one Java array. It shares the array that it is given: the engine never writes to a
 * caller's tensor, and a caller must not while a run reads it. Elements are addressed by their flat index.
 */
public final class Tensor {
    /** The most elements that one array can hold, less room for kernels to read a vector past the end. */
    public static final int MAX_SIZE = Integer.MAX_VALUE - 1024;

    private final DType dtype;
    private final int[] shape;
    private final int size;
    private final Object array;

    private Tensor(DType dtype, int[] shape, int size, Object array) {
        this.dtype = dtype;
        this.shape = shape;
        this.size = size;
        this.array = array;
    }

    public static Tensor zeros(DType dtype, int... shape) {
        int size = sizeOf(shape);
        if (dtype.isComplex()) {
            throw new IllegalArgumentException("A tensor cannot hold " + dtype + " elements.");
        }
        return new Tensor(dtype, shape.clone(), size, Array.newInstance(dtype.storage(), size));
    }

    public static Tensor of(float[] values, int... shape) {
        return exactly(DType.FLOAT32, values, shape);
    }

    public static Tensor of(double[] values, int... shape) {
        return exactly(DType.FLOAT64, values, shape);
    }

    public static Tensor of(int[] values, int... shape) {
        return exactly(DType.INT32, values, shape);
    }

    public static Tensor of(long[] values, int... shape) {
        return exactly(DType.INT64, values, shape);
    }

    /** A tensor over the first elements of {@code array}, whose component type is {@link DType#storage()}. */
    public static Tensor wrap(DType dtype, Object array, int... shape) {
        int size = sizeOf(shape);
        if (array.getClass().getComponentType() != dtype.storage() || Array.getLength(array) < size) {
            throw new IllegalArgumentException("The array cannot hold %s %s.".formatted(dtype, Arrays.toString(shape)));
        }
        return new Tensor(dtype, shape.clone(), size, array);
    }

    private static Tensor exactly(DType dtype, Object array, int[] shape) {
        if (Array.getLength(array) != sizeOf(shape)) {
            throw new IllegalArgumentException("Shape %s has %s elements, but the array has %s."
                    .formatted(Arrays.toString(shape), sizeOf(shape), Array.getLength(array)));
        }
        return wrap(dtype, array, shape);
    }

    /** The number of elements in a shape, which is refused if no array could hold them. */
    public static int sizeOf(int... shape) {
        long size = 1;
        for (int dim : shape) {
            if (dim < 0) {
                throw new IllegalArgumentException("Shape %s has a negative size.".formatted(Arrays.toString(shape)));
            }
            size = Math.min(size * dim, MAX_SIZE + 1L);
        }
        if (size > MAX_SIZE) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "A tensor of shape %s has more than %s elements.".formatted(Arrays.toString(shape), MAX_SIZE),
                    "Use a smaller batch or smaller inputs.");
        }
        return (int) size;
    }

    public DType dtype() {
        return dtype;
    }

    public int[] shape() {
        return shape.clone();
    }

    public int rank() {
        return shape.length;
    }

    /** The size of an axis; a negative one counts from the end. */
    public int dim(int axis) {
        return shape[axis < 0 ? axis + shape.length : axis];
    }

    /** The number of elements. */
    public int size() {
        return size;
    }

    /** The product of the sizes of axes {@code from} up to, not including, {@code to}. */
    public int size(int from, int to) {
        int product = 1;
        for (int axis = from; axis < to; axis++) {
            product *= shape[axis];
        }
        return product;
    }

    public boolean hasShapeOf(Tensor other) {
        return Arrays.equals(shape, other.shape);
    }

    /** The same elements, shared, in another shape. */
    public Tensor reshape(int... newShape) {
        if (sizeOf(newShape) != size) {
            throw new IllegalArgumentException("%s cannot become %s.".formatted(this, Arrays.toString(newShape)));
        }
        return new Tensor(dtype, newShape.clone(), size, array);
    }

    /** A tensor with an array of its own, of exactly its size. */
    public Tensor copy() {
        Object copied = Array.newInstance(dtype.storage(), size);
        System.arraycopy(array, 0, copied, 0, size);
        return new Tensor(dtype, shape, size, copied);
    }

    /** The backing array. The outputs that a run returns fill theirs; a lent or {@linkplain #wrap wrapped} one may be longer. */
    public Object array() {
        return array;
    }

    /** The backing array of a float32, float16 or bfloat16 tensor. */
    public float[] floats() {
        return (float[]) array;
    }

    /** The backing array of an int64 tensor. */
    public long[] longs() {
        return (long[]) array;
    }

    public double getDouble(int index) {
        if (array instanceof float[] floats) {
            return floats[index];
        }
        return array instanceof double[] doubles ? doubles[index] : (double) getLong(index);
    }

    /** An element as an integer: a boolean is 0 or 1, and a float is cut toward zero. */
    public long getLong(int index) {
        if (array instanceof long[] longs) {
            return longs[index];
        }
        if (array instanceof int[] ints) {
            return ints[index];
        }
        if (array instanceof byte[] bytes) {
            return dtype == DType.UINT8 ? bytes[index] & 0xff : bytes[index];
        }
        return (long) getDouble(index);
    }

    /** Stores a number, converted as a cast would convert it. */
    public void setDouble(int index, double value) {
        if (array instanceof float[] floats) {
            floats[index] = Halves.round(dtype, (float) value);
        } else if (array instanceof double[] doubles) {
            doubles[index] = value;
        } else {
            setLong(index, dtype == DType.BOOL ? (value != 0 ? 1 : 0) : (long) value);
        }
    }

    /** Stores an integer, converted as a cast would convert it: narrower integers wrap. */
    public void setLong(int index, long value) {
        if (array instanceof long[] longs) {
            longs[index] = value;
        } else if (array instanceof int[] ints) {
            ints[index] = dtype == DType.INT16 ? (short) value : (int) value;
        } else if (array instanceof byte[] bytes) {
            bytes[index] = (byte) (dtype == DType.BOOL ? (value != 0 ? 1 : 0) : value);
        } else {
            setDouble(index, (double) value);
        }
    }

    public double[] toDoubleArray() {
        double[] values = new double[size];
        Arrays.setAll(values, this::getDouble);
        return values;
    }

    public long[] toLongArray() {
        long[] values = new long[size];
        Arrays.setAll(values, this::getLong);
        return values;
    }

    @Override
    public String toString() {
        return dtype + " " + Arrays.toString(shape);
    }
}
