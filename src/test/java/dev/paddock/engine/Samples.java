package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Programs that real Paddle saved, from the conformance cases. */
public final class Samples {
    public static final Path DIGITS = Path.of("models/digits");

    private static final Path UNPACKED = unpack();

    private Samples() {}

    /** Such as {@code surgery/checkpoint.pir-3.3}. */
    public static Path folder(String name) {
        return UNPACKED.resolve(name);
    }

    public static Settings outputs(String name, String value) {
        return Settings.defaults().withOutputs(Map.of(name, value));
    }

    /** The first of a case's {@code inputs} or {@code outputs}, as Paddle saw it. It must be float32. */
    public static Tensor recorded(String name, String side) throws IOException {
        JsonNode entry =
                JsonMapper.shared().readTree(folder(name).resolve("case.json")).at("/runs/0/" + side + "/0");
        try (InputStream in = Files.newInputStream(folder(name).resolve("tensors.bin"))) {
            in.skipNBytes(entry.get("offset").asLong());
            return TensorBytes.read(
                    in,
                    DType.FLOAT32,
                    entry.get("shape").valueStream().mapToInt(JsonNode::asInt).toArray());
        }
    }

    public static void assertRefused(ErrorCode code, Runnable action, String... words) {
        assertThatThrownBy(action::run)
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private static Path unpack() {
        Path root = Path.of("target/samples").toAbsolutePath();
        try (InputStream file =
                        new BufferedInputStream(Files.newInputStream(Path.of("src/test/conformance/cases.tar.bz2")));
                TarArchiveInputStream archive = new TarArchiveInputStream(new BZip2CompressorInputStream(file))) {
            FileSystemUtils.deleteRecursively(root);
            for (TarArchiveEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                if (entry.getName().startsWith("surgery/") || entry.getName().startsWith("linalg-more/random-")) {
                    Path target = entry.resolveIn(root);
                    Files.createDirectories(target.resolve("..").normalize());
                    Files.copy(archive, target);
                }
            }
            return root;
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
