package dev.paddock.kernel;

import dev.paddock.graph.DetectionOps;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/** Numbered shapes in the plane, and the greedy choice among them. */
interface Outlines {
    /** Intersection over union. */
    double overlap(int first, int second);

    /** The boxes or polygons that the last axis of a tensor describes. */
    static Outlines of(Call call, Tensor corners, boolean inPixels) {
        return corners.dim(-1) == 4
                ? new Boxes(call.doubles(corners), Precision.of(corners), inPixels)
                : new Polygons(call.doubles(corners), corners.dim(-1));
    }

    /** The first {@code limit} candidates that no earlier survivor overlaps too much. */
    default int[] survivors(Call call, int[] candidates, DetectionOps.Overlap rule, int limit) {
        Precision precision = Precision.of(call.input(0));
        int[] kept = new int[Math.min(candidates.length, limit)];
        int count = 0;
        double threshold = rule.threshold();
        for (int i = 0; i < candidates.length && count < limit; i++) {
            call.host().checkDeadline();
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
