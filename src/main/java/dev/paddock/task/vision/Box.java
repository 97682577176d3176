package dev.paddock.task.vision;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * One detected object.
 *
 * @param corners left, top, right and bottom; or, for a rotated box, the x and y of four corners
 */
@SuppressWarnings("ArrayRecordComponent") // Boxes are never compared.
record Box(int classId, float score, double[] corners) {
    boolean isRotated() {
        return corners.length == 8;
    }

    /** @param margin 1 counts both edges as inside, as some of PaddleX's steps do */
    double area(int margin) {
        return overlap(this, margin);
    }

    double overlap(Box other, int margin) {
        double width = Math.min(corners[2], other.corners[2]) - Math.max(corners[0], other.corners[0]) + margin;
        double height = Math.min(corners[3], other.corners[3]) - Math.max(corners[1], other.corners[1]) + margin;
        return Math.max(0, width) * Math.max(0, height);
    }

    double intersectionOverUnion(Box other, int margin) {
        double shared = overlap(other, margin);
        return shared == 0 ? 0 : shared / (area(margin) + other.area(margin) - shared);
    }

    Box scaled(double x, double y) {
        return mapped(i -> corners[i] * (i % 2 == 0 ? x : y));
    }

    Box clipped(int width, int height) {
        return mapped(i -> Math.max(0, Math.min(i % 2 == 0 ? width : height, corners[i])));
    }

    private Box mapped(IntToDoubleFunction corner) {
        return new Box(
                classId,
                score,
                IntStream.range(0, corners.length).mapToDouble(corner).toArray());
    }

    /** Best first: each box that no better one, itself kept, suppresses. */
    static List<Box> survivors(List<Box> boxes, BiPredicate<Box, Box> suppresses) {
        List<Box> kept = new ArrayList<>();
        for (Box box : bestFirst(boxes)) {
            if (kept.stream().noneMatch(better -> suppresses.test(better, box))) {
                kept.add(box);
            }
        }
        return kept;
    }

    static List<Box> bestFirst(List<Box> boxes) {
        return boxes.stream()
                .sorted(Comparator.comparingDouble(box -> -box.score))
                .toList();
    }
}
