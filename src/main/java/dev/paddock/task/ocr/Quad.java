package dev.paddock.task.ocr;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The outline of a line of text. */
public record Quad(Point topLeft, Point topRight, Point bottomRight, Point bottomLeft) {
    /** Lines whose first corners are fewer pixels apart in height stand side by side. */
    private static final int SAME_ROW = 10;

    static Quad of(List<Point> corners) {
        return new Quad(corners.get(0), corners.get(1), corners.get(2), corners.get(3));
    }

    public List<Point> corners() {
        return List.of(topLeft, topRight, bottomRight, bottomLeft);
    }

    /** As results show it: four pairs of x and y. */
    public List<List<Integer>> polygon() {
        return corners().stream().map(corner -> List.of(corner.x(), corner.y())).toList();
    }

    /** Each corner's x and y, by turns. */
    double[] coordinates() {
        return polygon().stream()
                .flatMap(List::stream)
                .mapToDouble(Integer::doubleValue)
                .toArray();
    }

    /** Left, top, right and bottom. */
    public List<Integer> bounds() {
        var xs = corners().stream().mapToInt(Point::x).summaryStatistics();
        var ys = corners().stream().mapToInt(Point::y).summaryStatistics();
        return List.of(xs.getMin(), ys.getMin(), xs.getMax(), ys.getMax());
    }

    /** Top to bottom, and left to right within a row. */
    static List<Quad> inReadingOrder(List<Quad> lines) {
        List<Quad> sorted = new ArrayList<>(lines);
        sorted.sort(Comparator.<Quad>comparingInt(line -> line.topLeft.y()).thenComparingInt(line -> line.topLeft.x()));
        for (int next = 1; next < sorted.size(); next++) {
            for (int at = next; at > 0 && sorted.get(at).isLeftOf(sorted.get(at - 1)); at--) {
                Collections.swap(sorted, at, at - 1);
            }
        }
        return sorted;
    }

    private boolean isLeftOf(Quad other) {
        return Math.abs(topLeft.y() - other.topLeft.y()) < SAME_ROW && topLeft.x() < other.topLeft.x();
    }
}
