package dev.paddock.task.ocr;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.task.picture.Picture;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CubicSamplerTest {
    private final Random random = new Random(1);
    private final Picture noise = Picture.black(23, 9);

    @Test
    void anyWalkGivesWhatTheKernelDoesAtEachPlace() {
        random.nextBytes(noise.rgb());
        CubicSampler sampler = new CubicSampler(noise);
        byte[] actual = new byte[3];
        int x = 0;
        int y = 0;
        for (int step = 0; step < 5000; step++) {
            x = x > 27 * 32 ? -100 : x + (random.nextInt(4) > 0 ? 32 : random.nextInt(-70, 200));
            y = random.nextInt(6) > 0 ? y : random.nextInt(-100, 12 * 32);

            sampler.sample(x, y, actual, 0);

            assertThat(actual).as("%s, %s", x, y).containsExactly(level(x, y, 0), level(x, y, 1), level(x, y, 2));
        }
    }

    private byte level(int placeX, int placeY, int channel) {
        long sum = 0;
        for (int y = (placeY >> 5) - 1; y <= (placeY >> 5) + 2; y++) {
            for (int x = (placeX >> 5) - 1; x <= (placeX >> 5) + 2; x++) {
                int pixel = clamp(y, noise.height() - 1) * noise.width() + clamp(x, noise.width() - 1);
                sum += keys(x - placeX / 32.0) * keys(y - placeY / 32.0) * (noise.rgb()[3 * pixel + channel] & 255);
            }
        }
        return (byte) clamp((int) Math.round(sum / 0x1p22), 255);
    }

    private static long keys(double offset) {
        double t = Math.abs(offset);
        double a = -0.75;
        return Math.round(
                2048 * (t <= 1 ? (a + 2) * t * t * t - (a + 3) * t * t + 1 : a * (t * t * t - 5 * t * t + 8 * t - 4)));
    }

    private static int clamp(int value, int most) {
        return Math.max(0, Math.min(value, most));
    }
}
