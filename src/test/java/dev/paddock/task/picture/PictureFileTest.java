package dev.paddock.task.picture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.Recording;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class PictureFileTest {
    private static final Path RECORDED = Recording.root("pictures.zip");
    private static final long LIMIT = 1 << 20;

    @TestFactory
    Stream<DynamicTest> everyEncodingGivesOpenCvsPixelsUprightAndOverWhite() {
        return Recording.list(RECORDED.resolve("files")).stream().map(file -> {
            String name = file.getFileName().toString();
            return dynamicTest(name, () -> {
                Picture expected = Recording.picture(RECORDED.resolve("pixels/" + name + ".npy"));
                Picture actual = PictureFile.decode(name, file(name), LIMIT);
                if (name.startsWith("lossy")) {
                    // WebP's decoder repeats the colour samples, which libwebp interpolates.
                    assertThat(differences(actual, expected).average().orElseThrow())
                            .isLessThan(3);
                } else {
                    assertThat(distance(actual, expected)).isLessThanOrEqualTo(1);
                }
            });
        });
    }

    @TestFactory
    Stream<DynamicTest> aFileThatIsCutShortIsRefusedOrWhole() {
        return Recording.list(RECORDED.resolve("files")).stream()
                .map(file -> file.getFileName().toString())
                .map(name -> dynamicTest(name, () -> {
                    byte[] whole = file(name);
                    Picture expected = PictureFile.decode(name, whole, LIMIT);
                    for (int tenths = 0; tenths < 10; tenths++) {
                        Picture decoded = decodedOrNull(Arrays.copyOf(whole, whole.length * tenths / 10));
                        assertThat(decoded == null || distance(decoded, expected) == 0)
                                .as("%s tenths", tenths)
                                .isTrue();
                    }
                }));
    }

    @Test
    void damageIsNeverAnInternalError() {
        Random random = new Random(0);
        int refused = 0;
        for (Path file : Recording.list(RECORDED.resolve("files"))) {
            for (int trial = 0; trial < 10; trial++) {
                byte[] bytes = Recording.bytes(file);
                bytes[random.nextInt(Math.min(bytes.length, 200))] = (byte) random.nextInt();
                refused += decodedOrNull(bytes) == null ? 1 : 0;
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void aJpegThatLacksOnlyItsEndMarkerIsWhole() {
        byte[] whole = file("baseline.jpg");
        Picture decoded = PictureFile.decode("a", Arrays.copyOf(whole, whole.length - 2), LIMIT);
        assertThat(distance(decoded, PictureFile.decode("a", whole, LIMIT))).isZero();
    }

    @Test
    void thePixelLimitIsCheckedFromTheHeader() {
        byte[] header = Arrays.copyOf(file("rgb.png"), 33);
        ByteBuffer.wrap(header).putInt(16, 40_000).putInt(20, 30_000);
        assertThatThrownBy(() -> PictureFile.decode("huge.png", header, LIMIT))
                .hasFieldOrPropertyWithValue("code", ErrorCode.TOO_LARGE)
                .hasMessageContainingAll("huge.png", "40000 by 30000", "1048576");
        for (String name : List.of("baseline.jpg", "lossy.webp", "rgb.bmp", "rgb.tif", "palette.gif")) {
            assertThatThrownBy(() -> PictureFile.decode(name, file(name), 45 * 35 - 1))
                    .hasMessageContaining("45 by 35");
        }
    }

    @Test
    void aFormatThatCannotBeReadIsNamed() {
        Map.of(
                        "\0\0\0\30ftypheic\0\0\0\0mif1heic", "HEIC",
                        "\0\0\0\34ftypavif\0\0\0\0", "AVIF",
                        "\0\0\0\14jP  \r\n", "JPEG 2000",
                        "<?xml version='1.0'?><svg>", "SVG",
                        "/9j/4AAQSkZJRg", "base64",
                        "{\"texts\": []}", "JSON",
                        "", "empty",
                        "hello", "not a picture")
                .forEach((head, words) -> assertThatThrownBy(
                                () -> PictureFile.decode("a.jpg", head.getBytes(StandardCharsets.ISO_8859_1), LIMIT))
                        .hasFieldOrPropertyWithValue("code", ErrorCode.BAD_PICTURE)
                        .hasMessageContainingAll("a.jpg", words));
    }

    private static @Nullable Picture decodedOrNull(byte[] bytes) {
        try {
            return PictureFile.decode("a", bytes, LIMIT);
        } catch (PaddockException refusal) {
            assertThat(refusal.code()).isIn(ErrorCode.BAD_PICTURE, ErrorCode.TOO_LARGE);
            return null;
        }
    }

    private static byte[] file(String name) {
        return Recording.bytes(RECORDED.resolve("files/" + name));
    }

    /** The largest difference of a level. */
    static int distance(Picture actual, Picture expected) {
        return differences(actual, expected).max().orElseThrow();
    }

    private static IntStream differences(Picture actual, Picture expected) {
        assertThat(List.of(actual.width(), actual.height())).containsExactly(expected.width(), expected.height());
        return IntStream.range(0, actual.rgb().length)
                .map(i -> Math.abs((actual.rgb()[i] & 255) - (expected.rgb()[i] & 255)));
    }
}
