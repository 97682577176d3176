package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A tensor that lies in a file.
 *
 * @param bytes opens a stream that starts with its elements, row-major and little-endian
 */
record StoredTensor(SourceFile file, DType dtype, List<Long> dims, Opener bytes) {
    static final int MOST_AXES = 64;

    private static final int BUFFER_BYTES = 1 << 16;

    interface Opener {
        InputStream open() throws IOException;
    }

    static InputStream openAt(SourceFile file, long offset) throws IOException {
        FileChannel channel = FileChannel.open(file.content());
        try {
            return Channels.newInputStream(channel.position(offset));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** The bytes that a tensor takes, or {@link Long#MAX_VALUE} if they cannot be counted. */
    static long byteCount(DType dtype, List<Long> dims) {
        if (dims.size() > MOST_AXES || dims.stream().anyMatch(size -> size < 0)) {
            throw new Malformed("a tensor has an impossible shape");
        }
        long count = dims.contains(0L) ? 0 : dtype.bytes();
        for (long size : dims) {
            count = size != 0 && count > Long.MAX_VALUE / size ? Long.MAX_VALUE : count * size;
        }
        return count;
    }

    /** Complex numbers come as pairs of reals. */
    Tensor read() {
        if (dims.stream().anyMatch(size -> size > Integer.MAX_VALUE)
                || byteCount(dtype, dims) / dtype.bytes() > Tensor.MAX_SIZE / (dtype.isComplex() ? 2 : 1)) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "A parameter of shape %s in '%s' has more than %s elements."
                            .formatted(dims, file.name(), Tensor.MAX_SIZE),
                    "Split it into smaller parameters, and export the model again.");
        }
        LongStream sizes = dims.stream().mapToLong(Long::longValue);
        int[] shape = (dtype.isComplex() ? LongStream.concat(sizes, LongStream.of(2)) : sizes)
                .mapToInt(Math::toIntExact)
                .toArray();
        try (InputStream in = bytes.open()) {
            return TensorBytes.read(in, realType(), shape);
        } catch (IOException e) {
            throw Refusals.unreadable(file.name(), e);
        }
    }

    DType realType() {
        return dtype == DType.COMPLEX64 ? DType.FLOAT32 : dtype == DType.COMPLEX128 ? DType.FLOAT64 : dtype;
    }

    /** Writes the elements' bytes as they are. */
    void copyTo(OutputStream out) throws IOException {
        long left = byteCount(dtype, dims);
        byte[] buffer = new byte[(int) Math.min(left, BUFFER_BYTES)];
        try (InputStream in = bytes.open()) {
            while (left > 0) {
                int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
                if (count < 0) {
                    throw Refusals.unreadable(file.name(), new EOFException());
                }
                out.write(buffer, 0, count);
                left -= count;
            }
        }
    }

    @Override
    public String toString() {
        return dtype + " " + dims;
    }
}
