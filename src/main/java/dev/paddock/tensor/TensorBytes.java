package dev.paddock.tensor;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Tensors as packed little-endian bytes, the form that parameter files and the inference protocol share. */
public final class TensorBytes {
    private static final int CHUNK_BYTES = 1 << 16;

    private TensorBytes() {}

    /** Reads exactly one tensor's bytes, a chunk at a time, so that they are never held twice. */
    public static Tensor read(InputStream in, DType dtype, int... shape) throws IOException {
        Tensor tensor = Tensor.zeros(dtype, shape);
        ByteBuffer chunk = chunkFor(tensor);
        int done = 0;
        while (done < tensor.size()) {
            int count = Math.min(tensor.size() - done, CHUNK_BYTES / dtype.bytes());
            int bytes = count * dtype.bytes();
            if (in.readNBytes(chunk.array(), chunk.arrayOffset(), bytes) < bytes) {
                throw new EOFException("The bytes end before %s is complete.".formatted(tensor));
            }
            decode(chunk.clear(), tensor, done, count);
            done += count;
        }
        return tensor;
    }

    public static void write(Tensor tensor, OutputStream out) throws IOException {
        ByteBuffer chunk = chunkFor(tensor);
        int done = 0;
        while (done < tensor.size()) {
            int count =
                    Math.min(tensor.size() - done, CHUNK_BYTES / tensor.dtype().bytes());
            encode(tensor, done, count, chunk.clear());
            out.write(chunk.array(), chunk.arrayOffset(), count * tensor.dtype().bytes());
            done += count;
        }
    }

    /** How many bytes {@link #write} writes. */
    public static long length(Tensor tensor) {
        return (long) tensor.size() * tensor.dtype().bytes();
    }

    private static ByteBuffer chunkFor(Tensor tensor) {
        return ByteBuffer.allocate((int) Math.min(CHUNK_BYTES, length(tensor))).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void decode(ByteBuffer bytes, Tensor tensor, int from, int count) {
        switch (tensor.dtype()) {
            case FLOAT32 -> bytes.asFloatBuffer().get(tensor.floats(), from, count);
            case FLOAT64 -> bytes.asDoubleBuffer().get((double[]) tensor.array(), from, count);
            case INT64 -> bytes.asLongBuffer().get(tensor.longs(), from, count);
            case INT32 -> bytes.asIntBuffer().get((int[]) tensor.array(), from, count);
            case INT8, UINT8 -> bytes.get((byte[]) tensor.array(), from, count);
            case BOOL, INT16 -> {
                for (int i = from; i < from + count; i++) {
                    tensor.setLong(i, tensor.dtype() == DType.BOOL ? bytes.get() : bytes.getShort());
                }
            }
            case FLOAT16, BFLOAT16 -> {
                float[] floats = tensor.floats();
                boolean brain = tensor.dtype() == DType.BFLOAT16;
                for (int i = from; i < from + count; i++) {
                    floats[i] = brain ? Halves.fromBfloat16(bytes.getShort()) : Halves.fromFloat16(bytes.getShort());
                }
            }
            case COMPLEX64, COMPLEX128 -> throw new AssertionError(tensor);
        }
    }

    private static void encode(Tensor tensor, int from, int count, ByteBuffer bytes) {
        switch (tensor.dtype()) {
            case FLOAT32 -> bytes.asFloatBuffer().put(tensor.floats(), from, count);
            case FLOAT64 -> bytes.asDoubleBuffer().put((double[]) tensor.array(), from, count);
            case INT64 -> bytes.asLongBuffer().put(tensor.longs(), from, count);
            case INT32 -> bytes.asIntBuffer().put((int[]) tensor.array(), from, count);
            case BOOL, INT8, UINT8 -> bytes.put((byte[]) tensor.array(), from, count);
            case INT16 -> {
                for (int i = from; i < from + count; i++) {
                    bytes.putShort((short) tensor.getLong(i));
                }
            }
            case FLOAT16, BFLOAT16 -> {
                float[] floats = tensor.floats();
                boolean brain = tensor.dtype() == DType.BFLOAT16;
                for (int i = from; i < from + count; i++) {
                    bytes.putShort(brain ? Halves.toBfloat16(floats[i]) : Halves.toFloat16(floats[i]));
                }
            }
            case COMPLEX64, COMPLEX128 -> throw new AssertionError(tensor);
        }
    }
}
