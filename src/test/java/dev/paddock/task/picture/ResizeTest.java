package dev.paddock.task.picture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paddock.task.Recording;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ResizeTest {
    private static final Path RECORDED = Recording.root("pictures.zip");

    @TestFactory
    Stream<DynamicTest> isWithinALevelOfOpenCvAndPillow() {
        Picture source = Recording.picture(RECORDED.resolve("source.npy"));
        return Recording.list(RECORDED.resolve("resized")).stream()
                .map(file -> dynamicTest(file.getFileName().toString(), () -> {
                    Interpolation kind =
                            Interpolation.valueOf(file.getFileName().toString().split("-", -1)[0]);
                    Picture expected = Recording.picture(file);
                    Picture actual = Resize.to(source, expected.width(), expected.height(), kind);
                    boolean exact = kind == Interpolation.LINEAR || kind.name().endsWith("NEAREST");
                    assertThat(PictureFileTest.distance(actual, expected)).isLessThanOrEqualTo(exact ? 0 : 1);
                }));
    }

    @Test
    void aFlatPictureStaysFlatAtAnySize() {
        Random random = new Random(0);
        for (int trial = 0; trial < 300; trial++) {
            Picture source = Picture.black(1 + random.nextInt(40), 1 + random.nextInt(9));
            Arrays.fill(source.rgb(), (byte) 255);
            Interpolation kind = Interpolation.values()[trial % Interpolation.values().length];
            Picture resized = Resize.to(source, 1 + random.nextInt(9), 1 + random.nextInt(40), kind);
            assertThat(resized.rgb()).as(kind.name()).containsOnly(-1);
        }
    }
}
