package dev.paddock.task.ocr;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A rectangle at any angle. PaddleX truncates its corners, so whether one lies at 10 or at 9.999999 moves a box by a
 * pixel of the detector's map, which can be several of the picture's. The arithmetic is therefore in float32, and
 * rounds where OpenCV's does.
 */
record Rectangle(float centreX, float centreY, float width, float height, float degrees) {
    record Corner(float x, float y) {
        float distanceTo(Corner other) {
            float across = x - other.x;
            float down = y - other.y;
            return (float) Math.sqrt(across * across + down * down);
        }
    }

    /** The smallest one around some points, unless they lie in one line. */
    static Optional<Rectangle> around(List<Point> points) {
        List<Point> hull = Polygons.hull(points);
        if (hull.size() < 3) {
            return Optional.empty();
        }
        // Which of two parallel sides is met first decides the rounding, so the hull starts where the points do.
        List<Point> asGiven = points.stream().filter(Set.copyOf(hull)::contains).toList();
        int first = hull.indexOf(asGiven.get(0));
        int last = hull.indexOf(asGiven.get(asGiven.size() - 1));
        Collections.rotate(hull, (last + 1) % hull.size() == first ? -first : -last);
        Calipers calipers = new Calipers(hull);
        Fit best = calipers.turn();
        for (int step = 1; step < hull.size(); step++) {
            Fit fit = calipers.turn();
            best = fit.area() <= best.area() ? fit : best;
        }
        return Optional.of(best.rectangle());
    }

    float shortSide() {
        return Math.min(width, height);
    }

    /** Clockwise, from the upper of the two that lie furthest left. */
    List<Corner> corners() {
        double radians = degrees * Math.PI / 180;
        float cos = (float) Math.cos(radians) / 2;
        float sin = (float) Math.sin(radians) / 2;
        Corner first = new Corner(centreX - sin * height - cos * width, centreY + cos * height - sin * width);
        Corner second = new Corner(centreX + sin * height - cos * width, centreY - cos * height - sin * width);
        List<Corner> byX = Stream.of(first, second, opposite(first), opposite(second))
                .sorted(Comparator.comparingDouble(Corner::x))
                .toList();
        int topLeft = byX.get(1).y() > byX.get(0).y() ? 0 : 1;
        int topRight = byX.get(3).y() > byX.get(2).y() ? 2 : 3;
        return List.of(byX.get(topLeft), byX.get(topRight), byX.get(5 - topRight), byX.get(1 - topLeft));
    }

    private Corner opposite(Corner corner) {
        return new Corner(2 * centreX - corner.x(), 2 * centreY - corner.y());
    }

    /** A rectangle whose top runs along (cos, sin), by a point on its left side and one on its top. */
    private record Fit(float cos, float sin, float width, float height, Point left, Point top) {
        float area() {
            return width * height;
        }

        Rectangle rectangle() {
            float along = cos * left.x() + sin * left.y();
            float across = cos * top.y() - sin * top.x();
            float scale = 1 / (cos * cos + sin * sin);
            return new Rectangle(
                    (along * cos - across * sin) * scale + (cos * width - sin * height) / 2,
                    (across * cos + along * sin) * scale + (sin * width + cos * height) / 2,
                    (float) Math.hypot(cos * width, sin * width),
                    (float) Math.hypot(sin * height, cos * height),
                    (float) ((float) Math.atan2(sin * width, cos * width) * 180f / Math.PI));
        }
    }

    /** Four jaws at right angles that touch a hull, and turn through a quarter circle from one edge to the next. */
    private static final class Calipers {
        private final List<Point> hull;
        /** The corners that the top, right, bottom and left jaws touch. */
        private final int[] jaws = new int[4];

        Calipers(List<Point> hull) {
            this.hull = hull;
            for (int jaw = 0; jaw < 4; jaw++) {
                for (int index = 1; index < hull.size(); index++) {
                    if (asTop(hull.get(index), jaw).y()
                            < asTop(touched(jaw), jaw).y()) {
                        jaws[jaw] = index;
                    }
                }
            }
        }

        Fit turn() {
            int leader = 0;
            Point lead = edgeAhead(0);
            for (int jaw = 1; jaw < 4; jaw++) {
                Point edge = edgeAhead(jaw);
                if ((long) edge.x() * lead.y() > (long) edge.y() * lead.x()) {
                    leader = jaw;
                    lead = edge;
                }
            }
            jaws[leader] = (jaws[leader] + 1) % hull.size();
            float inverseLength = (float) (1 / Math.hypot(lead.x(), lead.y()));
            float cos = lead.x() * inverseLength;
            float sin = lead.y() * inverseLength;
            Point across = between(touched(3), touched(1));
            Point down = between(touched(0), touched(2));
            float width = across.x() * cos + across.y() * sin;
            return new Fit(cos, sin, width, down.y() * cos - down.x() * sin, touched(3), touched(0));
        }

        private Point touched(int jaw) {
            return hull.get(jaws[jaw]);
        }

        private Point edgeAhead(int jaw) {
            return asTop(between(touched(jaw), hull.get((jaws[jaw] + 1) % hull.size())), jaw);
        }

        private static Point between(Point from, Point to) {
            return new Point(to.x() - from.x(), to.y() - from.y());
        }

        /** Turns the plane so that a jaw becomes the top one. */
        private static Point asTop(Point point, int jaw) {
            return jaw == 0 ? point : asTop(new Point(point.y(), -point.x()), jaw - 1);
        }
    }
}
