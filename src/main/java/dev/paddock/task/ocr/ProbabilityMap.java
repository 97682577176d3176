package dev.paddock.task.ocr;

import java.util.Arrays;
import java.util.List;

/** A detector's answer for one picture: how likely each pixel is to lie in text. */
final class ProbabilityMap {
    private final float[] values;
    private final int width;
    private final int height;

    ProbabilityMap(float[] values, int width, int height) {
        this.values = values;
        this.width = width;
        this.height = height;
    }

    float[] values() {
        return values;
    }

    int width() {
        return width;
    }

    int height() {
        return height;
    }

    /** The mean over a polygon's inside and its outline, as far as they lie on the map; 0 if they miss it. */
    double meanInside(List<Point> polygon) {
        var xs = polygon.stream().mapToInt(Point::x).summaryStatistics();
        var ys = polygon.stream().mapToInt(Point::y).summaryStatistics();
        int left = Math.max(xs.getMin(), 0);
        int right = Math.min(xs.getMax(), width - 1);
        boolean[] covered = new boolean[Math.max(right - left + 1, 0)];
        double[] crossings = new double[polygon.size()];
        double sum = 0;
        long count = 0;
        for (int y = Math.max(ys.getMin(), 0); y <= Math.min(ys.getMax(), height - 1); y++) {
            coverRow(polygon, y, left, covered, crossings);
            int row = y * width + left;
            for (int x = 0; x < covered.length; x++) {
                if (covered[x]) {
                    sum += values[row + x];
                    count++;
                }
            }
        }
        return count == 0 ? 0 : sum / count;
    }

    private static void coverRow(List<Point> polygon, int y, int left, boolean[] covered, double[] crossings) {
        Arrays.fill(covered, false);
        int crossed = 0;
        Point from = polygon.get(polygon.size() - 1);
        for (Point to : polygon) {
            if (y >= Math.min(from.y(), to.y()) && y <= Math.max(from.y(), to.y())) {
                coverEdge(from.x() <= to.x() ? from : to, from.x() <= to.x() ? to : from, y, left, covered);
            }
            if ((from.y() <= y) != (to.y() <= y)) {
                crossings[crossed++] = from.y() < to.y() ? crossing(from, to, y) : crossing(to, from, y);
            }
            from = to;
        }
        Arrays.sort(crossings, 0, crossed);
        for (int pair = 0; pair < crossed; pair += 2) {
            cover(covered, Math.round(crossings[pair]) - left, Math.round(crossings[pair + 1]) - left);
        }
    }

    /** The slope has 16 binary places, as OpenCV's has, which decides how halves round. */
    private static double crossing(Point top, Point bottom, int y) {
        long slope = ((long) (bottom.x() - top.x()) << 16) / (bottom.y() - top.y());
        return top.x() + Math.scalb((double) (slope * (y - top.y())), -16);
    }

    /** The pixels in row {@code y} of Bresenham's line, drawn from its left end. */
    private static void coverEdge(Point from, Point to, int y, int left, boolean[] covered) {
        long run = (long) to.x() - from.x();
        long rise = Math.abs(to.y() - from.y());
        long row = Math.abs(y - from.y());
        long origin = (long) from.x() - left;
        if (rise > run) {
            long x = origin + (2 * row * run + rise - 1) / (2 * rise);
            cover(covered, x, x);
        } else {
            long first = row == 0 ? 0 : (2 * row - 1) * run / (2 * rise) + 1;
            long last = row == rise ? run : (2 * row + 1) * run / (2 * rise);
            cover(covered, origin + first, origin + last);
        }
    }

    private static void cover(boolean[] covered, long first, long last) {
        if (first <= last && last >= 0 && first < covered.length) {
            Arrays.fill(covered, (int) Math.max(first, 0), (int) Math.min(last + 1, covered.length), true);
        }
    }
}
