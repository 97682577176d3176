package dev.paddock.task.ocr;

import static dev.paddock.task.ocr.CubicSampler.PLACES;
import static dev.paddock.task.ocr.CubicSampler.PLACE_BITS;

import dev.paddock.task.ocr.Rectangle.Corner;
import dev.paddock.task.picture.Picture;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The smallest rectangle around a line, and how it is cut out and laid level. */
record Crop(Quad outline, Corner origin, Corner across, Corner down, int width, int height) {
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
        CubicSampler sampler = new CubicSampler(page);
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
                    sampler.sample(placeX, placeY, level.rgb(), to);
                }
            }
        }
        return level;
    }

    private static boolean isBeyond(int place, int size) {
        return place < 0 || place >> PLACE_BITS >= size;
    }
}
