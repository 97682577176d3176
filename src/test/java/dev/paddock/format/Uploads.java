package dev.paddock.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.paddock.engine.ModelFile;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.function.Executable;

/** A temporary folder in which tests lay out files as a user would give them. */
final class Uploads implements AutoCloseable {
    /** {@code y = x + w_10 + w_2}, whose parameters are stored in the order {@code w_10}, {@code w_2}. */
    static final byte[] PROGRAM = bytes(Pir.program(
            Pir.parameter(1, "w_2", Pir.SCALAR),
            Pir.parameter(2, "w_10", Pir.dense("f32", 2)),
            Pir.data(3, "x"),
            Pir.op(4, "add", 3, 1),
            Pir.op(5, "add", 4, 2),
            Pir.fetch(5, "y", 0)));

    static final byte[] OLD_PROGRAM = Desc.program(Desc.block(
            List.of(
                    Desc.parameter("w_2", 1),
                    Desc.parameter("w_10", 2),
                    Desc.variable("x", 0, 1),
                    Desc.variable("y", 0, 1)),
            List.of(
                    Desc.feed("x", 0),
                    Desc.binary("elementwise_add", "y", "x", "w_2"),
                    Desc.binary("elementwise_add", "y", "y", "w_10"),
                    Desc.fetch("y", 0))));

    static final byte[] WEIGHTS = join(tensor(10, 11), tensor(2));

    /** In a tar archive, the content of this entry is the name of the next. */
    static final String LONG_NAME = "@LongLink";

    final Path folder = unchecked(() -> Files.createTempDirectory("paddock-test"));
    final Path scratch = unchecked(() -> Files.createDirectory(folder.resolve("scratch")));

    interface Io<T> {
        T get() throws IOException;
    }

    static <T> T unchecked(Io<T> action) {
        try {
            return action.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<SourceFile> files(Map<String, byte[]> contents) {
        List<SourceFile> files = new ArrayList<>();
        new TreeMap<>(contents)
                .forEach((name, bytes) -> files.add(new SourceFile(
                        name, unchecked(() -> Files.write(Files.createTempFile(folder, "", ""), bytes)))));
        return files;
    }

    /** A program, and perhaps its parameters, as the engine takes them. */
    List<ModelFile> modelFiles(byte[]... contents) {
        Map<String, byte[]> named = new TreeMap<>();
        Stream.of(contents).forEach(content -> named.put("file " + named.size(), content));
        return files(named).stream()
                .map(file -> new ModelFile(file.name(), file.content()))
                .toList();
    }

    SavedModel open(Map<String, byte[]> contents) {
        return SavedModel.open(files(contents), scratch);
    }

    SavedModel open(byte[] program) {
        return open(Map.of("model", program));
    }

    /** Exports a prepared program, and reads it back. */
    Program exported(SavedModel model, Program prepared) {
        Path target = unchecked(() -> Files.createTempDirectory(folder, "export"));
        model.export(prepared, target);
        return SavedModel.open(target, scratch).program();
    }

    static Program prepared(SavedModel model) {
        return Surgery.prepare(model.program(), Map.of(), Map.of(), Map.of());
    }

    static void assertRefused(ErrorCode code, Executable action, String... words) {
        PaddockException refusal = assertThrows(PaddockException.class, action);
        assertThat(refusal).hasMessageContainingAll(words);
        assertThat(refusal.code()).isEqualTo(code);
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static byte[] resource(String name) {
        return unchecked(() -> {
            try (InputStream in = requireNonNull(Uploads.class.getResourceAsStream(name))) {
                return in.readAllBytes();
            }
        });
    }

    /** The record of a float32 vector of up to 127 elements. */
    static byte[] tensor(float... values) {
        ByteBuffer bytes = ByteBuffer.allocate(24 + 4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(0).putLong(0).putInt(0).putInt(4).put(new byte[] {8, 5, 16, (byte) values.length});
        bytes.asFloatBuffer().put(values);
        return bytes.array();
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    static byte[] zip(Map<String, byte[]> entries) {
        return unchecked(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ZipOutputStream out = new ZipOutputStream(bytes)) {
                for (Map.Entry<String, byte[]> entry : new TreeMap<>(entries).entrySet()) {
                    ZipEntry header = new ZipEntry(entry.getKey());
                    header.setTime(1_000_000_000_000L);
                    out.putNextEntry(header);
                    out.write(entry.getValue());
                }
            }
            return bytes.toByteArray();
        });
    }

    static byte[] tar(Map<String, byte[]> entries) {
        return unchecked(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (TarArchiveOutputStream out = new TarArchiveOutputStream(bytes)) {
                for (Map.Entry<String, byte[]> entry : new TreeMap<>(entries).entrySet()) {
                    TarArchiveEntry header = new TarArchiveEntry(
                            entry.getKey(),
                            entry.getKey().equals(LONG_NAME)
                                    ? TarArchiveEntry.LF_GNUTYPE_LONGNAME
                                    : TarArchiveEntry.LF_NORMAL);
                    header.setSize(entry.getValue().length);
                    header.setModTime(0);
                    out.putArchiveEntry(header);
                    out.write(entry.getValue());
                    out.closeArchiveEntry();
                }
            }
            return bytes.toByteArray();
        });
    }

    static byte[] gzip(byte[] content) {
        return unchecked(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
                out.write(content);
            }
            return bytes.toByteArray();
        });
    }

    @Override
    public void close() {
        try (Stream<Path> paths = unchecked(() -> Files.walk(folder))) {
            paths.sorted(Comparator.reverseOrder()).forEach(path -> unchecked(() -> Files.deleteIfExists(path)));
        }
    }
}
