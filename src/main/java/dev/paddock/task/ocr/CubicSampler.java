package dev.paddock.task.ocr;

import dev.paddock.task.picture.Picture;

/**
 * Reads a picture between its pixels as OpenCV's cubic warp does, which places a sample to a 32nd of a pixel and repeats the
 * edges. It sums four columns downwards and then across, so along a level line each sample needs only one new column.
 */
final class CubicSampler {
    static final int PLACE_BITS = 5;
    static final int PLACES = 1 << PLACE_BITS;

    private static final int WEIGHT_BITS = 11;
    private static final int[] WEIGHTS = cubicWeights();

    private final Picture picture;
    /** The red, green and blue sums of column x are at {@code (x & 3) * 4}. */
    private final int[] columns = new int[16];

    private int lastX;
    private int lastPlaceY;
    private boolean begun;

    CubicSampler(Picture picture) {
        this.picture = picture;
    }

    /** Writes three bytes. The places are in 32nds of a pixel. */
    void sample(int placeX, int placeY, byte[] out, int to) {
        int x = placeX >> PLACE_BITS;
        boolean follows = begun && placeY == lastPlaceY && x >= lastX;
        sumColumns(follows ? Math.max(x - 1, lastX + 3) : x - 1, x + 2, placeY);
        begun = true;
        lastX = x;
        lastPlaceY = placeY;
        int weights = (placeX & (PLACES - 1)) * 4;
        long red = 0;
        long green = 0;
        long blue = 0;
        for (int tap = 0; tap < 4; tap++) {
            long weight = WEIGHTS[weights + tap];
            int at = ((x - 1 + tap) & 3) * 4;
            red += weight * columns[at];
            green += weight * columns[at + 1];
            blue += weight * columns[at + 2];
        }
        out[to] = level(red);
        out[to + 1] = level(green);
        out[to + 2] = level(blue);
    }

    private void sumColumns(int first, int last, int placeY) {
        byte[] in = picture.rgb();
        int y = placeY >> PLACE_BITS;
        int row0 = rowStart(y - 1);
        int row1 = rowStart(y);
        int row2 = rowStart(y + 1);
        int row3 = rowStart(y + 2);
        int weights = (placeY & (PLACES - 1)) * 4;
        for (int x = first; x <= last; x++) {
            int at = 3 * clamp(x, picture.width() - 1);
            for (int channel = 0; channel < 3; channel++) {
                columns[(x & 3) * 4 + channel] = (in[row0 + at + channel] & 255) * WEIGHTS[weights]
                        + (in[row1 + at + channel] & 255) * WEIGHTS[weights + 1]
                        + (in[row2 + at + channel] & 255) * WEIGHTS[weights + 2]
                        + (in[row3 + at + channel] & 255) * WEIGHTS[weights + 3];
            }
        }
    }

    private int rowStart(int y) {
        return clamp(y, picture.height() - 1) * picture.width() * 3;
    }

    private static byte level(long sum) {
        return (byte) clamp((int) ((sum + (1 << (2 * WEIGHT_BITS - 1))) >> (2 * WEIGHT_BITS)), 255);
    }

    private static int clamp(int value, int most) {
        return Math.max(0, Math.min(value, most));
    }

    /** Keys's kernel with a = -0.75: four weights for each place between two pixels. */
    private static int[] cubicWeights() {
        int[] weights = new int[PLACES * 4];
        for (int index = 0; index < weights.length; index++) {
            int place = index / 4;
            double far = Math.abs(index % 4 - 1 - (double) place / PLACES);
            double weight = far <= 1 ? (1.25 * far - 2.25) * far * far + 1 : -0.75 * (far - 1) * (far - 2) * (far - 2);
            weights[index] = (int) Math.round(weight * (1 << WEIGHT_BITS));
        }
        return weights;
    }
}
