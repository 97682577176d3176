package dev.paddock.task.ocr;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Convex polygons on the pixel grid. Their corners run clockwise on the screen. */
final class Polygons {
    /** How far the chords of a rounded corner may stray from its arc, in pixels. */
    private static final double ARC_TOLERANCE = 0.25;

    private Polygons() {}

    /** The convex hull, with no corner on a straight side. Points in one line give fewer than three corners. */
    static List<Point> hull(List<Point> points) {
        List<Point> sorted = new ArrayList<>(points);
        sorted.sort(Comparator.comparingInt(Point::x).thenComparingInt(Point::y));
        List<Point> hull = halfHull(sorted);
        Collections.reverse(sorted);
        hull.addAll(halfHull(sorted));
        return hull;
    }

    private static List<Point> halfHull(List<Point> sorted) {
        List<Point> chain = new ArrayList<>();
        for (Point next : sorted) {
            while (chain.size() > 1 && turn(chain.get(chain.size() - 2), chain.get(chain.size() - 1), next) <= 0) {
                chain.remove(chain.size() - 1);
            }
            chain.add(next);
        }
        chain.remove(chain.size() - 1);
        return chain;
    }

    private static long turn(Point from, Point by, Point to) {
        return (long) (by.x() - from.x()) * (to.y() - by.y()) - (long) (by.y() - from.y()) * (to.x() - by.x());
    }

    /** The outline of a polygon grown by {@code distance}, its corners rounded with as many chords as Clipper's. */
    static List<Point> grow(List<Point> polygon, double distance) {
        if (distance <= 0) {
            return polygon;
        }
        double chordAngle = Math.max(2 * Math.acos(1 - ARC_TOLERANCE / Math.max(distance, 1)), 2 / distance);
        List<Point> outline = new ArrayList<>();
        int corners = polygon.size();
        for (int index = 0; index < corners; index++) {
            Point corner = polygon.get(index);
            double from = outward(polygon.get((index + corners - 1) % corners), corner);
            double to = outward(corner, polygon.get((index + 1) % corners));
            double sweep = to >= from ? to - from : to - from + 2 * Math.PI;
            for (int chord = 0; chord < Math.max(Math.round(sweep / chordAngle), 1); chord++) {
                outline.add(moved(corner, from + chord * chordAngle, distance));
            }
            outline.add(moved(corner, to, distance));
        }
        return outline;
    }

    private static double outward(Point from, Point to) {
        return Math.atan2(from.x() - to.x(), to.y() - from.y());
    }

    private static Point moved(Point point, double angle, double distance) {
        return new Point(
                nearest(point.x() + distance * Math.cos(angle)), nearest(point.y() + distance * Math.sin(angle)));
    }

    private static int nearest(double value) {
        return (int) (value + Math.copySign(0.5, value));
    }
}
