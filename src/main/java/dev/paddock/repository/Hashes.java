package dev.paddock.repository;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The SHA-256 hashes by which files, and sets of files, are known. */
public final class Hashes {
    private static final int BUFFER_BYTES = 1 << 16;

    private Hashes() {}

    /** What a file would be stored as, without storing it. */
    public static StoredFile describe(String name, InputStream content) throws IOException {
        return copy(name, content, OutputStream.nullOutputStream());
    }

    static StoredFile copy(String name, InputStream from, OutputStream to) throws IOException {
        MessageDigest digest = sha256();
        byte[] buffer = new byte[BUFFER_BYTES];
        long size = 0;
        for (int count; (count = from.readNBytes(buffer, 0, buffer.length)) > 0; size += count) {
            digest.update(buffer, 0, count);
            try {
                to.write(buffer, 0, count);
            } catch (IOException failure) {
                throw Durability.failure(failure);
            }
        }
        return new StoredFile(name, HexFormat.of().formatHex(digest.digest()), size);
    }

    /** One hash for a set of files, whatever their order. The database keeps these, so it must never change. */
    static String fingerprint(List<StoredFile> files) {
        MessageDigest digest = sha256();
        files.stream()
                .map(file -> file.sha256() + file.name() + '\0')
                .sorted()
                .forEach(entry -> digest.update(entry.getBytes(StandardCharsets.UTF_8)));
        return HexFormat.of().formatHex(digest.digest());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException absent) {
            throw new AssertionError("Every Java runtime has SHA-256.", absent);
        }
    }
}
