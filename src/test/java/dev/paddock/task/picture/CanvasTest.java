package dev.paddock.task.picture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.task.Recording;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class CanvasTest {
    @Test
    void drawsOnACopy() {
        Picture black = Picture.black(400, 400);
        Canvas canvas = new Canvas(black);
        canvas.outline(0xff8000, 100, 100, 300, 100, 300, 300, 100, 300);
        Picture drawn = canvas.finish();

        assertThat(drawn.crop(200, 100, 1, 1).rgb()).containsExactly(255, 128, 0);
        assertThat(drawn.crop(110, 110, 180, 180).rgb()).containsOnly(0);
        assertThat(black.rgb()).containsOnly(0);
    }

    @Test
    void aLabelHasLettersAndStaysInThePicture() {
        for (String text : List.of("Wörd", "Слово", "表格", "\ud83d\ude00")) {
            Canvas canvas = new Canvas(Picture.black(400, 400));
            canvas.label(0x000000, text, 400, -5);
            byte[] corner = canvas.finish().crop(340, 0, 60, 20).rgb();
            assertThat(IntStream.range(0, corner.length)
                            .filter(i -> corner[i] != 0)
                            .count())
                    .as(text)
                    .isGreaterThan(30);
        }
    }

    @Test
    void encodedPicturesReadBack() throws IOException {
        Picture source = Recording.picture(Recording.root("pictures.zip").resolve("source.npy"));
        assertThat(PictureFile.decode("a", Encoder.png(source), 9999).rgb()).isEqualTo(source.rgb());
        byte[] red = PictureFile.decode("a", Encoder.jpeg(source), 9999)
                .crop(2, 18, 1, 1)
                .rgb();
        assertThat(new double[] {red[0] & 255, red[1] & 255, red[2] & 255})
                .containsExactly(new double[] {230, 20, 40}, within(16.0));
        for (char largest : new char[] {255, 300}) {
            byte[] png = Encoder.png(new char[] {0, 1, largest}, 3, 1);
            assertThat(ImageIO.read(new ByteArrayInputStream(png)).getRaster().getPixels(0, 0, 3, 1, new int[3]))
                    .containsExactly(0, 1, largest);
        }
    }
}
