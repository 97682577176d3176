package dev.paddock.kernel;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Copies between strided views of arrays: the one loop behind transposes, slices, broadcasts, joins and padding. */
public final class Strided {
    private static final int SHORTEST_BLOCK_COPY = 8;
    /** A transpose goes in strips this wide, so that each cache line that it fetches is used up. */
    private static final int STRIP = 32;

    private final int[] sizes;
    private final int[] sourceSteps;
    private final int[] targetSteps;
    private int first;

    /** Merges neighbouring axes that step as one, and always has at least two. */
    private Strided(int[] shape, int[] sourceStrides, int[] targetStrides) {
        int room = shape.length + 2;
        sizes = new int[room];
        sourceSteps = new int[room];
        targetSteps = new int[room];
        Arrays.fill(sizes, 1);
        first = room;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            if (shape[axis] == 1) {
                continue;
            }
            if (first < room
                    && sourceStrides[axis] == (long) sourceSteps[first] * sizes[first]
                    && targetStrides[axis] == (long) targetSteps[first] * sizes[first]) {
                sizes[first] *= shape[axis];
            } else {
                first--;
                sizes[first] = shape[axis];
                sourceSteps[first] = sourceStrides[axis];
                targetSteps[first] = targetStrides[axis];
            }
        }
        first = Math.min(first, room - 2);
    }

    public static int[] strides(int[] shape) {
        int[] strides = new int[shape.length];
        int stride = 1;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride *= shape[axis];
        }
        return strides;
    }

    /** The strides by which a tensor is read when it is broadcast to a rank. */
    public static int[] broadcastStrides(Tensor tensor, int rank) {
        int[] strides = new int[rank];
        int stride = 1;
        for (int back = 1; back <= tensor.rank(); back++) {
            strides[rank - back] = tensor.dim(-back) == 1 ? 0 : stride;
            stride *= tensor.dim(-back);
        }
        return strides;
    }

    /** The tensor in that shape: itself, or a copy in scratch memory. */
    public static Tensor broadcast(Call call, Tensor tensor, int[] shape) {
        if (tensor.size() == Tensor.sizeOf(shape)) {
            return tensor.reshape(shape);
        }
        return gather(call, tensor, 0, broadcastStrides(tensor, shape.length), shape);
    }

    /** A dense copy, in scratch memory, of a view of {@code source}. */
    public static Tensor gather(Call call, Tensor source, int offset, int[] strides, int[] shape) {
        Tensor copy = call.blank(source.dtype(), shape);
        copy(call.host(), shape, source, offset, strides, copy, 0, strides(shape));
        return copy;
    }

    public static void copy(
            Host host,
            int[] shape,
            Tensor source,
            int sourceOffset,
            int[] sourceStrides,
            Tensor target,
            int targetOffset,
            int[] targetStrides) {
        if (Tensor.sizeOf(shape) > 0) {
            new Strided(shape, sourceStrides, targetStrides)
                    .run(host, source.array(), sourceOffset, target.array(), targetOffset);
        }
    }

    private void run(Host host, Object source, int sourceOffset, Object target, int targetOffset) {
        int last = sizes.length - 1;
        int rows = 1;
        for (int axis = first; axis < last; axis++) {
            rows *= sizes[axis];
        }
        int height = sizes[last - 1];
        host.parallel(rows, sourceSteps[last] == 1 ? sizes[last] / 4 + 8 : sizes[last], (from, to) -> {
            int row = from;
            while (row < to) {
                int read = sourceOffset;
                int write = targetOffset;
                int rest = row;
                for (int axis = last - 1; axis >= first; axis--) {
                    int index = rest % sizes[axis];
                    rest /= sizes[axis];
                    read += index * sourceSteps[axis];
                    write += index * targetSteps[axis];
                }
                int count = Math.min(to - row, height - row % height);
                plane(source, read, target, write, count);
                row += count;
            }
        });
    }

    private void plane(Object source, int read, Object target, int write, int rows) {
        int last = sizes.length - 1;
        int width = sizes[last];
        int readStep = sourceSteps[last];
        int writeStep = targetSteps[last];
        int readRow = sourceSteps[last - 1];
        int writeRow = targetSteps[last - 1];
        if (readStep == 1 && writeStep == 1 && width >= SHORTEST_BLOCK_COPY) {
            for (int row = 0; row < rows; row++) {
                System.arraycopy(source, read + row * readRow, target, write + row * writeRow, width);
            }
        } else if (width < SHORTEST_BLOCK_COPY && rows > width) {
            for (int top = 0; top < rows; top += Elements.CHUNK) {
                for (int x = 0; x < width; x++) {
                    line(
                            source,
                            read + top * readRow + x * readStep,
                            readRow,
                            target,
                            write + top * writeRow + x * writeStep,
                            writeRow,
                            Math.min(Elements.CHUNK, rows - top));
                }
            }
        } else {
            int strip = readStep > STRIP / 2 && rows > 1 ? STRIP : width;
            for (int x = 0; x < width; x += strip) {
                for (int row = 0; row < rows; row++) {
                    line(
                            source,
                            read + row * readRow + x * readStep,
                            readStep,
                            target,
                            write + row * writeRow + x * writeStep,
                            writeStep,
                            Math.min(strip, width - x));
                }
            }
        }
    }

    /** Copies {@code count} elements between arrays of one type. */
    static void line(Object source, int read, int readStep, Object target, int write, int writeStep, int count) {
        if (source instanceof float[] from && target instanceof float[] to) {
            for (int i = 0; i < count; i++) {
                to[write + i * writeStep] = from[read + i * readStep];
            }
        } else if (source instanceof long[] from && target instanceof long[] to) {
            for (int i = 0; i < count; i++) {
                to[write + i * writeStep] = from[read + i * readStep];
            }
        } else if (source instanceof byte[] from && target instanceof byte[] to) {
            for (int i = 0; i < count; i++) {
                to[write + i * writeStep] = from[read + i * readStep];
            }
        } else {
            for (int i = 0; i < count; i++) {
                System.arraycopy(source, read + i * readStep, target, write + i * writeStep, 1);
            }
        }
    }
}
