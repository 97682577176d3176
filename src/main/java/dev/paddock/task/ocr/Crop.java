package dev.paddock.task.ocr;

import dev.paddock.task.ocr.Rectangle.Corner;
import dev.paddock.task.picture.Picture;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The smallest rectangle around a line, and how it is cut out and laid level: with OpenCV's cubic warp, which places
 * a sample to a 32nd of a pixel and repeats the page's edges.
 */
record Crop(Quad outline, Corner origin, Corner across, Corner down, int width, int height) {
    private static final int PLACE_BITS = 5;
    private static final int PLACES = 1 << PLACE_BITS;
    private static final int WEIGHT_BITS = 11;
    private static final int[] WEIGHTS = cubicWeights();

    /** Empty if the outline encloses no pixel. */
    static Optional<Crop> of(Quad outline) {
        return Rectangle.around(outline.corners())
                .map(Rectangle::corners)
                .map(at -> new Crop(
                        outline,
                        at.get(0),
                        at.get(1),
                        at.get(3),
                        (int) Math.max(
                                at.get(0).distanceTo(at.get(1)), at.get(2).distanceTo(at.get(3))),
                        (int) Math.max(
                                at.get(0).distanceTo(at.get(3)), at.get(1).distanceTo(at.get(2)))))
                .filter(crop -> crop.width > 0 && crop.height > 0);
    }

    /** Such a line runs downwards, and is turned anticlockwise to be read. */
    boolean isVertical() {
        return height >= 1.5 * width;
    }

    double aspect() {
        return isVertical() ? (double) height / width : (double) width / height;
    }

    long bytes() {
        return 3L * width * height;
    }

    Picture cutFrom(Picture page) {
        return upright(cut(page, null));
    }

    /** With more of the page on every side. Beyond the page, that is {@code paper}: its edge would smear any ink. */
    Picture cutFrom(Picture page, int margin, byte[] paper) {
        double along = (double) margin / width;
        double up = (double) margin / height;
        Crop grown = new Crop(
                outline,
                at(-along, -up),
                at(1 + along, -up),
                at(-along, 1 + up),
                width + 2 * margin,
                height + 2 * margin);
        return upright(grown.cut(page, paper));
    }

    /** The place that lies at these shares of the width and the height. */
    private Corner at(double x, double y) {
        return new Corner((float) (origin.x() + x * (across.x() - origin.x()) + y * (down.x() - origin.x())), (float)
                (origin.y() + x * (across.y() - origin.y()) + y * (down.y() - origin.y())));
    }

    private Picture upright(Picture level) {
        return isVertical() ? level.turned(-1) : level;
    }

    private Picture cut(Picture page, byte @Nullable [] paper) {
        int left = (int) origin.x();
        int top = (int) origin.y();
        boolean onGrid = origin.equals(new Corner(left, top))
                && across.equals(new Corner(left + width, top))
                && down.equals(new Corner(left, top + height));
        boolean inside = left >= 0 && top >= 0 && left + width <= page.width() && top + height <= page.height();
        return onGrid && inside ? page.crop(left, top, width, height) : warp(page, paper);
    }

    private Picture warp(Picture page, byte @Nullable [] paper) {
        Picture level = Picture.black(width, height);
        double stepX = ((double) across.x() - origin.x()) * PLACES / width;
        double stepY = ((double) across.y() - origin.y()) * PLACES / width;
        for (int row = 0; row < height; row++) {
            double x = (origin.x() + ((double) down.x() - origin.x()) * row / height) * PLACES;
            double y = (origin.y() + ((double) down.y() - origin.y()) * row / height) * PLACES;
            for (int column = 0; column < width; column++) {
                int placeX = (int) Math.rint(x + column * stepX);
                int placeY = (int) Math.rint(y + column * stepY);
                int to = (row * width + column) * 3;
                if (paper != null && (isBeyond(placeX, page.width()) || isBeyond(placeY, page.height()))) {
                    System.arraycopy(paper, 0, level.rgb(), to, paper.length);
                } else {
                    sample(page, placeX, placeY, level.rgb(), to);
                }
            }
        }
        return level;
    }

    private static boolean isBeyond(int place, int size) {
        return place < 0 || place >> PLACE_BITS >= size;
    }

    private static void sample(Picture page, int placeX, int placeY, byte[] out, int to) {
        byte[] in = page.rgb();
        int x = placeX >> PLACE_BITS;
        int y = placeY >> PLACE_BITS;
        int lastX = page.width() - 1;
        int x0 = 3 * clamp(x - 1, lastX);
        int x1 = 3 * clamp(x, lastX);
        int x2 = 3 * clamp(x + 1, lastX);
        int x3 = 3 * clamp(x + 2, lastX);
        int acrossAt = (placeX & (PLACES - 1)) * 4;
        int downAt = (placeY & (PLACES - 1)) * 4;
        long red = 0;
        long green = 0;
        long blue = 0;
        for (int tap = 0; tap < 4; tap++) {
            int weight = WEIGHTS[downAt + tap];
            if (weight != 0) {
                int row = clamp(y - 1 + tap, page.height() - 1) * page.width() * 3;
                red += (long) weight * along(in, row, x0, x1, x2, x3, acrossAt);
                green += (long) weight * along(in, row + 1, x0, x1, x2, x3, acrossAt);
                blue += (long) weight * along(in, row + 2, x0, x1, x2, x3, acrossAt);
            }
        }
        out[to] = level(red);
        out[to + 1] = level(green);
        out[to + 2] = level(blue);
    }

    private static int along(byte[] in, int row, int x0, int x1, int x2, int x3, int weights) {
        return (in[row + x0] & 255) * WEIGHTS[weights]
                + (in[row + x1] & 255) * WEIGHTS[weights + 1]
                + (in[row + x2] & 255) * WEIGHTS[weights + 2]
                + (in[row + x3] & 255) * WEIGHTS[weights + 3];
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
