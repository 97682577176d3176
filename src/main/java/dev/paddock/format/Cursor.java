package dev.paddock.format;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Reads little-endian numbers from a file, and skips bulk data unread. No length is trusted beyond the file's end. */
final class Cursor implements Closeable {
    private final FileChannel channel;
    private final long size;
    private final ByteBuffer buffer =
            ByteBuffer.allocate(1 << 14).order(ByteOrder.LITTLE_ENDIAN).limit(0);
    private long position;

    Cursor(Path file) throws IOException {
        channel = FileChannel.open(file);
        size = channel.size();
    }

    long position() {
        return position;
    }

    long remaining() {
        return size - position;
    }

    int unsignedByte() throws IOException {
        return take(Byte.BYTES).get() & 0xff;
    }

    int unsignedShort() throws IOException {
        return take(Short.BYTES).getShort() & 0xffff;
    }

    int int32() throws IOException {
        return take(Integer.BYTES).getInt();
    }

    long int64() throws IOException {
        return take(Long.BYTES).getLong();
    }

    byte[] bytes(int count) throws IOException {
        require(count);
        byte[] bytes = new byte[count];
        for (int done = 0; done < count; done += buffer.capacity()) {
            int piece = Math.min(count - done, buffer.capacity());
            take(piece).get(bytes, done, piece);
        }
        return bytes;
    }

    void skip(long count) throws IOException {
        require(count);
        buffer.position(buffer.position() + (int) Math.min(count, buffer.remaining()));
        position += count;
    }

    void seek(long offset) {
        buffer.limit(0);
        position = offset;
    }

    private ByteBuffer take(int count) throws IOException {
        require(count);
        if (buffer.remaining() < count) {
            buffer.clear();
            while (buffer.position() < count) {
                if (channel.read(buffer, position + buffer.position()) < 0) {
                    throw new EOFException();
                }
            }
            buffer.flip();
        }
        position += count;
        return buffer;
    }

    private void require(long count) throws EOFException {
        if (count < 0 || count > remaining()) {
            throw new EOFException();
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
