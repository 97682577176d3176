package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.Limit;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Limits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Replaces archives by the files in them, which it keeps in a folder of its own under numbers until it is closed. */
final class Unpacker implements AutoCloseable {
    private static final int LONGEST_NAME = 1024;

    private final Path scratch;
    private final Limits limits;
    private final List<Found> found = new ArrayList<>();
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable Path folder;
    private int entries;
    private long bytes;

    Unpacker(Path scratch, Limits limits) {
        this.scratch = scratch;
        this.limits = limits;
    }

    List<Found> unpack(List<SourceFile> files) {
        for (SourceFile file : files) {
            count(file.name());
            if (!isJunk(file.name().replace('\\', '/'))) {
                add(Found.inspect(file), 0);
            }
        }
        return List.copyOf(found);
    }

    /** What macOS, Git and Jupyter leave among a model's files; the last two hold copies of them. */
    static boolean isJunk(String name) {
        return Arrays.stream(name.split("/", -1))
                .anyMatch(part -> part.startsWith("._")
                        || List.of("__MACOSX", ".git", ".ipynb_checkpoints").contains(part));
    }

    private void add(Found file, int depth) {
        if (!file.content().isArchive()) {
            found.add(file);
            return;
        }
        if (depth >= limits.of(Limit.ARCHIVE_DEPTH)) {
            throw exceeded(Limit.ARCHIVE_DEPTH, file.name(), "takes the number of nested archives past %s");
        }
        List<SourceFile> inner = new ArrayList<>();
        try {
            if (file.content() == Content.ZIP) {
                unzip(file, inner);
            } else {
                unpackStream(file, inner);
            }
        } catch (PaddockException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Commons Compress meets some damage with unchecked exceptions of several kinds.
            throw badArchive(file, "is damaged or cut short", Refusals.FETCH_AGAIN, e);
        }
        if (depth > 0) {
            delete(file.file().content());
        }
        inner.forEach(entry -> add(Found.inspect(entry), depth + 1));
    }

    private void unzip(Found archive, List<SourceFile> inner) throws IOException {
        try (ZipFile zip = openZip(archive)) {
            for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
                String name = entryName(archive, entry.getName());
                if (entry.isDirectory() || entry.getName().endsWith("\\") || entry.isUnixSymlink() || isJunk(name)) {
                    continue;
                }
                if (entry.getGeneralPurposeBit().usesEncryption() || !isCommon(entry.getMethod())) {
                    throw badArchive(
                            archive,
                            "holds '%s' encrypted, or compressed in an unusual way".formatted(entry.getName()),
                            "Pack it again as a plain zip with no password.",
                            null);
                }
                try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                    inner.add(extract(name, in));
                    if (in.getChecksum().getValue() != entry.getCrc()) {
                        throw new IOException("The checksum of an entry is wrong.");
                    }
                }
            }
        }
    }

    /** An entry's headers take about 150 bytes, and up to fifteen times their size in memory. */
    private ZipFile openZip(Found archive) throws IOException {
        long byEntries = (1 << 20) + 512 * limits.of(Limit.ARCHIVE_ENTRIES);
        long byHeap = Runtime.getRuntime().maxMemory() / 32;
        return ZipDirectory.open(
                archive.file().content(),
                Math.min(byEntries, byHeap),
                () -> byHeap < byEntries
                        ? Refusals.noMemory(List.of(archive.name()), null)
                        : exceeded(Limit.ARCHIVE_ENTRIES, archive.name(), "has a directory too long for %s files"));
    }

    /** Stored, Deflate, Deflate64 and bzip2. Commons Compress needs more libraries for the others. */
    private static boolean isCommon(int zipMethod) {
        return List.of(0, 8, 9, 12).contains(zipMethod);
    }

    private void unpackStream(Found archive, List<SourceFile> inner) throws IOException {
        try (InputStream raw = new BufferedInputStream(
                        Files.newInputStream(archive.file().content()), buffer.length);
                InputStream in = archive.content() == Content.GZIP ? gunzip(raw) : raw) {
            in.mark(Content.HEAD_BYTES);
            Content content = Content.ofHead(in.readNBytes(Content.HEAD_BYTES));
            in.reset();
            if (content == Content.TAR) {
                untar(archive, new TarEntries(in), inner);
                // Gzip's checksum comes after the end of the tar archive.
                copy(archive.name(), in, OutputStream.nullOutputStream());
            } else {
                count(archive.name());
                inner.add(extract(archive.name().replaceFirst("(?i)\\.gz$", ""), in));
            }
        }
    }

    private InputStream gunzip(InputStream in) throws IOException {
        return new BufferedInputStream(
                GzipCompressorInputStream.builder()
                        .setInputStream(in)
                        .setDecompressConcatenated(true)
                        .get(),
                buffer.length);
    }

    private void untar(Found archive, TarEntries tar, List<SourceFile> inner) throws IOException {
        for (TarArchiveEntry entry = tar.next(); entry != null; entry = tar.next()) {
            String name = entryName(archive, entry.getName());
            if (entry.isDirectory() || entry.isSymbolicLink() || entry.isLink() || isJunk(name)) {
                copy(name, tar.content(), OutputStream.nullOutputStream());
            } else {
                inner.add(extract(name, tar.content()));
            }
        }
    }

    private String entryName(Found archive, String entry) {
        count(archive.name());
        if (entry.length() > LONGEST_NAME) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "'%s' has an entry whose name is over %s characters long.".formatted(archive.name(), LONGEST_NAME),
                    "Pack it again with shorter names.");
        }
        List<String> parts = List.of(entry.split("[/\\\\]", -1));
        if (parts.contains("..")) {
            throw badArchive(
                    archive,
                    "has an entry '%s' that leaves its folder".formatted(entry),
                    "Pack it again from inside the model's folder.",
                    null);
        }
        return parts.stream()
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .collect(Collectors.joining("/", archive.name() + "/", ""));
    }

    private SourceFile extract(String name, InputStream in) throws IOException {
        Path target;
        OutputStream opened;
        try {
            if (folder == null) {
                folder = Files.createTempDirectory(Files.createDirectories(scratch), "unpacked-");
            }
            target = folder.resolve(String.valueOf(entries));
            opened = Files.newOutputStream(target);
        } catch (IOException e) {
            throw Refusals.unwritable("The unpacked copy of '%s'".formatted(name), e);
        }
        try (OutputStream out = opened) {
            copy(name, in, out);
        }
        return new SourceFile(name, target);
    }

    private void copy(String name, InputStream in, OutputStream out) throws IOException {
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            bytes += count;
            if (bytes > limits.of(Limit.UNPACKED_SIZE)) {
                throw exceeded(Limit.UNPACKED_SIZE, name, "takes the unpacked size past %s bytes");
            }
            try {
                out.write(buffer, 0, count);
            } catch (IOException e) {
                throw Refusals.unwritable("The unpacked copy of '%s'".formatted(name), e);
            }
        }
    }

    private void count(String name) {
        if (++entries > limits.of(Limit.ARCHIVE_ENTRIES)) {
            throw exceeded(Limit.ARCHIVE_ENTRIES, name, "takes the number of files past %s");
        }
    }

    private PaddockException exceeded(Limit limit, String name, String clause) {
        return Limits.exceeded(
                limit,
                "'%s' %s".formatted(name, clause.formatted(limits.of(limit))),
                "Give only the files of one model");
    }

    private static PaddockException badArchive(Found archive, String clause, String remedy, @Nullable Throwable cause) {
        return new PaddockException(
                ErrorCode.BAD_ARCHIVE, "The archive '%s' %s.".formatted(archive.name(), clause), remedy, cause);
    }

    @Override
    public synchronized void close() {
        if (folder == null) {
            return;
        }
        try (Stream<Path> files = Files.list(folder)) {
            files.forEach(Unpacker::delete);
        } catch (IOException e) {
            warn(folder, e);
        }
        delete(folder);
        folder = null;
    }

    private static void delete(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            warn(path, e);
        }
    }

    private static void warn(Path path, IOException cause) {
        System.getLogger(Unpacker.class.getName()).log(System.Logger.Level.WARNING, "Cannot delete " + path, cause);
    }
}
