package dev.paddock.format;

import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Opens a zip archive within a number of bytes. Commons Compress holds its whole directory before it can be counted. */
final class ZipDirectory implements SeekableByteChannel {
    private final SeekableByteChannel file;
    private final Supplier<PaddockException> refusal;
    private long allowance;

    private ZipDirectory(SeekableByteChannel file, long allowance, Supplier<PaddockException> refusal) {
        this.file = file;
        this.allowance = allowance;
        this.refusal = refusal;
    }

    static ZipFile open(Path archive, long mostBytes, Supplier<PaddockException> refusal) throws IOException {
        ZipDirectory metered = new ZipDirectory(Files.newByteChannel(archive), mostBytes, refusal);
        try {
            ZipFile zip = ZipFile.builder().setSeekableByteChannel(metered).get();
            metered.allowance = Long.MAX_VALUE;
            return zip;
        } catch (IOException | RuntimeException e) {
            metered.close();
            throw e;
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int count = file.read(target);
        allowance -= Math.max(0, count);
        if (allowance < 0) {
            throw refusal.get();
        }
        return count;
    }

    @Override
    public long position() throws IOException {
        return file.position();
    }

    @Override
    public SeekableByteChannel position(long position) throws IOException {
        file.position(position);
        return this;
    }

    @Override
    public long size() throws IOException {
        return file.size();
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return file.isOpen();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
