package dev.paddock.kernel;

import dev.paddock.graph.DetectionOps;
import java.util.Arrays;

/** Numbered boxes of four corners each, and the greedy choice among them. */
final class Boxes {
    private final double[] corners;
    private final Precision precision;
    private final double margin;

    /** With {@code inPixels}, a box includes its last row and column. */
    Boxes(double[] corners, Precision precision, boolean inPixels) {
        this.corners = corners;
        this.precision = precision;
        this.margin = inPixels ? 1 : 0;
    }

    /** Intersection over union, which is NaN for two coinciding boxes with no area. */
    double overlap(int first, int second) {
        int a = 4 * first;
        int b = 4 * second;
        if (corners[b] > corners[a + 2] || corners[b + 2] < corners[a] || corners[b + 1] > corners[a + 3] || corners[b + 3] < corners[a + 1]) {
            return 0;
        }
        double shared = area(
                Math.min(corners[a + 2], corners[b + 2]) - Math.max(corners[a], corners[b]),
                Math.min(corners[a + 3], corners[b + 3]) - Math.max(corners[a + 1], corners[b + 1]));
        return precision.round(shared / precision.round(precision.round(area(a) + area(b)) - shared));
    }

    private double area(int at) {
        double width = corners[at + 2] - corners[at];
        double height = corners[at + 3] - corners[at + 1];
        return width < 0 || height < 0 ? 0 : area(width, height);
    }

    private double area(double width, double height) {
        return precision.round(precision.round(precision.round(width) + margin) * precision.round(precision.round(height) + margin));
    }

    /** The first {@code limit} candidates that no earlier survivor overlaps too much. */
    int[] survivors(Host host, int[] candidates, DetectionOps.Overlap rule, int limit) {
        int[] kept = new int[Math.min(candidates.length, limit)];
        int count = 0;
        double threshold = rule.threshold();
        for (int i = 0; i < candidates.length && count < limit; i++) {
            host.checkDeadline();
            int earlier = 0;
            while (earlier < count && overlap(candidates[i], kept[earlier]) <= threshold) {
                earlier++;
            }
            if (earlier == count) {
                kept[count++] = candidates[i];
                threshold = rule.eta() < 1 && threshold > 0.5 ? precision.round(threshold * rule.eta()) : threshold;
            }
        }
        return Arrays.copyOf(kept, count);
    }
}
