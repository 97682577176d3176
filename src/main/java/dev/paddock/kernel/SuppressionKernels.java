package dev.paddock.kernel;

import dev.paddock.graph.DetectionOps;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Non-maximum suppression. */
final class SuppressionKernels {
    private record Detection(int label, double score, int box) {}

    /** Chooses among the boxes of one image and class, which come best first. */
    private interface Choice {
        List<Detection> among(List<Detection> candidates);
    }

    private static final Comparator<Detection> BEST_FIRST = Comparator.comparingDouble(found -> 0 - found.score());

    private SuppressionKernels() {}

    static void register(Kernels table) {
        table.add(DetectionOps.Suppress.class, SuppressionKernels::suppress);
        table.add(DetectionOps.SuppressByClass.class, SuppressionKernels::suppressByClass);
        table.add(DetectionOps.DecayByClass.class, SuppressionKernels::decayByClass);
    }

    private static void suppress(DetectionOps.Suppress op, Call call) {
        Tensor given = call.input(0);
        Boxes boxes = new Boxes(call.doubles(given), Precision.of(given), false);
        int[] kept = new int[given.dim(0)];
        int count = 0;
        for (int box = 0; box < kept.length; box++) {
            call.host().checkDeadline();
            int earlier = 0;
            // Unlike in the other kinds, a flat or inverted box overlaps nothing.
            while (earlier < count
                    && !((boxes.intersect(box, kept[earlier]) ? boxes.overlap(box, kept[earlier]) : 0)
                            > op.threshold())) {
                earlier++;
            }
            if (earlier == count) {
                kept[count++] = box;
            }
        }
        long[] out = call.output(0, count).longs();
        for (int i = 0; i < count; i++) {
            out[i] = kept[i];
        }
    }

    private static void suppressByClass(DetectionOps.SuppressByClass op, Call call) {
        Outlines boxes = Outlines.of(call, call.input(0), op.overlap().inPixels());
        boolean boxPerClass = call.input(1).rank() == 2;
        Comparator<Detection> byLabel = Comparator.comparingInt(Detection::label);
        int limit = op.limits().perImage() < 0 || boxPerClass
                ? Integer.MAX_VALUE
                : op.limits().perImage();
        detect(call, op.limits(), boxPerClass ? byLabel.thenComparingInt(Detection::box) : byLabel, candidates -> {
            int[] kept = boxes.survivors(
                    call, candidates.stream().mapToInt(Detection::box).toArray(), op.overlap(), limit);
            List<Detection> chosen = new ArrayList<>();
            for (Detection candidate : candidates) {
                if (chosen.size() < kept.length && candidate.box() == kept[chosen.size()]) {
                    chosen.add(candidate);
                }
            }
            return chosen;
        });
    }

    private static void decayByClass(DetectionOps.DecayByClass op, Call call) {
        Precision precision = Precision.of(call.input(0));
        Outlines boxes = Outlines.of(call, call.input(0), op.inPixels());
        detect(call, op.limits(), BEST_FIRST, candidates -> {
            List<Detection> chosen = new ArrayList<>();
            double[] worstOverlap = new double[candidates.size()];
            for (int i = 0; i < worstOverlap.length; i++) {
                call.host().checkDeadline();
                Detection candidate = candidates.get(i);
                double least = 1;
                for (int j = 0; j < i; j++) {
                    double overlap =
                            boxes.overlap(candidate.box(), candidates.get(j).box());
                    double decay = op.gaussian()
                            ? Math.exp((worstOverlap[j] * worstOverlap[j] - overlap * overlap) * op.sigma())
                            : (1 - overlap) / (1 - worstOverlap[j]);
                    // Comparisons, not min and max, so that NaN is passed over.
                    least = decay < least ? decay : least;
                    worstOverlap[i] = overlap > worstOverlap[i] ? overlap : worstOverlap[i];
                }
                double score = precision.round(least * candidate.score());
                if (score > op.leastDecayed()) {
                    chosen.add(new Detection(candidate.label(), score, candidate.box()));
                }
            }
            return chosen;
        });
    }

    private static void detect(Call call, DetectionOps.Limits limits, Comparator<Detection> order, Choice choice) {
        Tensor given = call.input(1);
        double[] scores = call.doubles(given);
        int classes = given.dim(1);
        int[] bounds = given.rank() == 2 ? SequenceKernels.bounds(call.input(2), given.dim(0)) : new int[0];
        Tensor offsets = call.output(2);
        List<Detection> all = new ArrayList<>();
        for (int image = 0; image + 1 < offsets.size(); image++) {
            List<Detection> found = new ArrayList<>();
            for (int label = 0; label < classes; label++) {
                if (label == limits.background()) {
                    continue;
                }
                boolean boxPerClass = given.rank() == 2;
                int count = boxPerClass ? bounds[image + 1] - bounds[image] : given.dim(2);
                int first = boxPerClass ? bounds[image] * classes + label : (image * classes + label) * count;
                int step = boxPerClass ? classes : 1;
                int[] passing = IntStream.range(0, count)
                        .map(i -> first + i * step)
                        .filter(at -> scores[at] > limits.leastScore())
                        .toArray();
                List<Detection> candidates = new ArrayList<>();
                for (int at : Ranking.best(scores, passing, limits.perClass())) {
                    candidates.add(new Detection(label, scores[at], boxPerClass ? at : image * count + at - first));
                }
                found.addAll(choice.among(candidates));
            }
            if (limits.perImage() >= 0 && found.size() > limits.perImage()) {
                found.sort(BEST_FIRST);
                found.subList(limits.perImage(), found.size()).clear();
            }
            found.sort(order);
            all.addAll(found);
            offsets.setLong(image + 1, all.size());
        }
        write(call, all);
    }

    private static void write(Call call, List<Detection> detections) {
        int width = call.input(0).dim(2);
        Tensor rows = call.output(0, detections.size(), width + 2);
        Tensor indices = call.output(1, detections.size());
        for (int i = 0; i < detections.size(); i++) {
            Detection found = detections.get(i);
            int row = (width + 2) * i;
            rows.setDouble(row, found.label());
            rows.setDouble(row + 1, found.score());
            System.arraycopy(call.input(0).array(), width * found.box(), rows.array(), row + 2, width);
            indices.setLong(i, found.box());
        }
    }
}
