package dev.paddock.kernel;

/** Numbered boxes of four corners each. */
final class Boxes implements Outlines {
    private final double[] corners;
    private final Precision precision;
    private final double margin;

    /** With {@code inPixels}, a box includes its last row and column. */
    Boxes(double[] corners, Precision precision, boolean inPixels) {
        this.corners = corners;
        this.precision = precision;
        this.margin = inPixels ? 1 : 0;
    }

    /** It is NaN for two coinciding boxes with no area. */
    @Override
    public double overlap(int first, int second) {
        int a = 4 * first;
        int b = 4 * second;
        if (corners[b] > corners[a + 2]
                || corners[b + 2] < corners[a]
                || corners[b + 1] > corners[a + 3]
                || corners[b + 3] < corners[a + 1]) {
            return 0;
        }
        double shared = area(
                Math.min(corners[a + 2], corners[b + 2]) - Math.max(corners[a], corners[b]),
                Math.min(corners[a + 3], corners[b + 3]) - Math.max(corners[a + 1], corners[b + 1]));
        return precision.round(shared / precision.round(precision.round(area(a) + area(b)) - shared));
    }

    /** Whether the two have any area in common. */
    boolean intersect(int first, int second) {
        int a = 4 * first;
        int b = 4 * second;
        return Math.min(corners[a + 2], corners[b + 2]) > Math.max(corners[a], corners[b])
                && Math.min(corners[a + 3], corners[b + 3]) > Math.max(corners[a + 1], corners[b + 1]);
    }

    private double area(int at) {
        double width = corners[at + 2] - corners[at];
        double height = corners[at + 3] - corners[at + 1];
        return width < 0 || height < 0 ? 0 : area(width, height);
    }

    private double area(double width, double height) {
        return precision.round(
                precision.round(precision.round(width) + margin) * precision.round(precision.round(height) + margin));
    }
}
