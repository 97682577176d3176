package dev.paddock.kernel;

import java.util.Arrays;

/** Numbered simple polygons, each as x and y of the same number of corners. */
final class Polygons implements Outlines {
    /** Each cut of a convex shape adds at most one corner, but rounding could add one for every other edge. */
    private static final int ROOM = 2 * 16;

    private final double[] points;
    private final int width;

    Polygons(double[] points, int width) {
        this.points = points;
        this.width = width;
    }

    /** A polygon is the signed sum of the triangles that fan out from its first corner, so intersections are too. */
    @Override
    public double overlap(int first, int second) {
        int a = first * width;
        int b = second * width;
        if (isBefore(a, b, 0) || isBefore(b, a, 0) || isBefore(a, b, 1) || isBefore(b, a, 1)) {
            return 0;
        }
        double shared = 0;
        for (int i = 2; i + 2 < width; i += 2) {
            for (int j = 2; j + 2 < width; j += 2) {
                shared += signedIntersection(triangle(a, i), triangle(b, j));
            }
        }
        double union =
                Math.abs(signedArea(points, a, width)) + Math.abs(signedArea(points, b, width)) - Math.abs(shared);
        return shared == 0 || union <= 0 ? 0 : Math.abs(shared) / union;
    }

    /** Whether the one ends along an axis before the other begins. */
    private boolean isBefore(int a, int b, int axis) {
        double end = Double.NEGATIVE_INFINITY;
        double start = Double.POSITIVE_INFINITY;
        for (int i = axis; i < width; i += 2) {
            end = Math.max(end, points[a + i]);
            start = Math.min(start, points[b + i]);
        }
        return end <= start;
    }

    private double[] triangle(int polygon, int edge) {
        int at = polygon + edge;
        return new double[] {
            points[polygon], points[polygon + 1], points[at], points[at + 1], points[at + 2], points[at + 3]
        };
    }

    private static double signedIntersection(double[] subject, double[] window) {
        double turn = Math.signum(signedArea(window, 0, window.length));
        double[] shape = subject;
        for (int edge = 0; edge < window.length; edge += 2) {
            int end = (edge + 2) % window.length;
            double[] cut = new double[ROOM];
            int size = 0;
            for (int from = 0; from < shape.length; from += 2) {
                int to = (from + 2) % shape.length;
                double here = turn * side(window, edge, end, shape[from], shape[from + 1]);
                double there = turn * side(window, edge, end, shape[to], shape[to + 1]);
                if (here >= 0) {
                    cut[size++] = shape[from];
                    cut[size++] = shape[from + 1];
                }
                if (here * there < 0) {
                    cut[size++] = shape[from] + (shape[to] - shape[from]) * here / (here - there);
                    cut[size++] = shape[from + 1] + (shape[to + 1] - shape[from + 1]) * here / (here - there);
                }
            }
            shape = Arrays.copyOf(cut, size);
        }
        return turn * signedArea(shape, 0, shape.length);
    }

    /** Positive to the left of the line through two of the corners. */
    private static double side(double[] corners, int from, int to, double x, double y) {
        return (corners[to] - corners[from]) * (y - corners[from + 1])
                - (corners[to + 1] - corners[from + 1]) * (x - corners[from]);
    }

    private static double signedArea(double[] corners, int first, int length) {
        double twice = 0;
        for (int at = first + 2; at + 2 < first + length; at += 2) {
            twice += side(corners, first, at, corners[at + 2], corners[at + 3]);
        }
        return twice / 2;
    }
}
