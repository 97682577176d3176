package dev.paddock.format;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;

/** Steps through a tar archive. It bounds and checks each entry's headers, which Commons Compress does not. */
final class TarEntries {
    private static final int MOST_HEADER_BYTES = 256 << 10;

    private final TarArchiveInputStream tar;
    private long allowance;

    TarEntries(InputStream in) {
        InputStream metered = new FilterInputStream(in) {
            @Override
            public int read() throws IOException {
                charge(1);
                return super.read();
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int count = super.read(target, offset, length);
                charge(Math.max(0, count));
                return count;
            }
        };
        tar = new TarArchiveInputStream(metered, "UTF-8");
    }

    /** Null at the end. The last entry's content must have been read. */
    @Nullable
    TarArchiveEntry next() throws IOException {
        allowance = MOST_HEADER_BYTES;
        TarArchiveEntry entry = tar.getNextEntry();
        allowance = Long.MAX_VALUE;
        if (entry != null && !entry.isCheckSumOK()) {
            throw new IOException("The checksum of a header is wrong.");
        }
        return entry;
    }

    InputStream content() {
        return tar;
    }

    private void charge(int bytes) throws IOException {
        allowance -= bytes;
        if (allowance < 0) {
            throw new IOException("The headers of an entry are too long.");
        }
    }
}
