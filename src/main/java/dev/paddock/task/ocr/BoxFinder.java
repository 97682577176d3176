package dev.paddock.task.ocr;

import dev.paddock.task.ocr.Rectangle.Corner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The post-processing of Differentiable Binarization (DB): from a probability map to boxes around lines.
 *
 * @param scoresContour whether a box's score is the mean inside its region, and not inside its rectangle
 */
record BoxFinder(
        double threshold,
        double boxThreshold,
        double unclipRatio,
        int mostCandidates,
        boolean dilates,
        boolean scoresContour) {
    private static final int THINNEST_REGION = 3;
    private static final int THINNEST_BOX = 5;

    record Box(Quad outline, double score) {}

    /** The boxes, in the pixels of a picture of the given size. */
    List<Box> find(ProbabilityMap map, int width, int height) {
        List<List<Point>> contours = Contours.above(threshold, map, dilates);
        List<Box> boxes = new ArrayList<>();
        for (List<Point> contour : contours.subList(0, Math.min(contours.size(), mostCandidates))) {
            Optional<Rectangle> core = Rectangle.around(contour).filter(found -> found.shortSide() >= THINNEST_REGION);
            if (core.isEmpty()) {
                continue;
            }
            List<Corner> corners = core.get().corners();
            List<Point> truncated = corners.stream()
                    .map(corner -> new Point((int) corner.x(), (int) corner.y()))
                    .toList();
            double score = map.meanInside(scoresContour ? contour : truncated);
            if (score >= boxThreshold) {
                Rectangle.around(Polygons.grow(Polygons.hull(truncated), margin(corners)))
                        .filter(grown -> grown.shortSide() >= THINNEST_BOX)
                        .ifPresent(grown -> boxes.add(new Box(scaled(grown, map, width, height), score)));
            }
        }
        return boxes;
    }

    /** The detector was trained on lines that were shrunk by about this much. */
    private double margin(List<Corner> corners) {
        double area = 0;
        double perimeter = 0;
        Corner from = corners.get(corners.size() - 1);
        for (Corner to : corners) {
            area += ((double) from.x() * to.y() - (double) from.y() * to.x()) / 2;
            perimeter += from.distanceTo(to);
            from = to;
        }
        return Math.abs(area) * unclipRatio / perimeter;
    }

    private static Quad scaled(Rectangle box, ProbabilityMap map, int width, int height) {
        return Quad.of(box.corners().stream()
                .map(corner ->
                        new Point(scaled(corner.x(), map.width(), width), scaled(corner.y(), map.height(), height)))
                .toList());
    }

    private static int scaled(float place, int from, int to) {
        return (int) Math.max(0, Math.min(Math.rint(place * ((double) to / from)), to));
    }
}
