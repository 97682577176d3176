package dev.paddock.kernel;

import dev.paddock.graph.LossOps;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Kernels of losses. Those of sequences sum over alignments, a time step at a time, in logarithms. */
final class LossKernels {
    private static final double NEVER = Double.NEGATIVE_INFINITY;

    private LossKernels() {}

    static void register(Kernels table) {
        table.add(LossOps.Ctc.class, (op, call) -> perSequence(call, op.blank(), LossKernels::ctc));
        table.add(LossOps.Transducer.class, (op, call) -> perSequence(call, op.blank(), LossKernels::transducer));
        table.add(LossOps.SampleClasses.class, LossKernels::sampleClasses);
    }

    private interface Loss {
        /** The sequence's scores begin at {@code first}. */
        double of(Call call, int first, int steps, int[] labels, int blank);
    }

    private static void perSequence(Call call, int blank, Loss loss) {
        Tensor scores = call.input(0);
        Tensor labels = call.input(1);
        Tensor out = call.blankOutput();
        for (int sequence = 0; sequence < out.size(); sequence++) {
            int steps = atMost(call.input(2), sequence, scores.dim(1), "input length");
            int[] own = new int[atMost(call.input(3), sequence, labels.dim(1), "label length")];
            for (int i = 0; i < own.length; i++) {
                own[i] = atMost(labels, sequence * labels.dim(1) + i, scores.dim(-1) - 1, "label");
            }
            out.setDouble(sequence, loss.of(call, sequence * scores.size(1, scores.rank()), steps, own, blank));
        }
    }

    private static int atMost(Tensor numbers, int index, int limit, String role) {
        long number = numbers.getLong(index);
        if (number < 0 || number > limit) {
            throw new OperandException("the %s %s is not from 0 to %s", role, number, limit);
        }
        return (int) number;
    }

    private static double ctc(Call call, int first, int steps, int[] labels, int blank) {
        Tensor scores = call.input(0);
        int needed = labels.length;
        for (int i = 1; i < labels.length; i++) {
            needed += labels[i] == labels[i - 1] ? 1 : 0;
        }
        if (needed > steps) {
            return 0;
        }
        // Odd states are the labels, and even ones the blanks around them.
        double[] paths = new double[2 * labels.length + 1];
        Arrays.fill(paths, 1, paths.length, NEVER);
        for (int step = 0; step < steps; step++) {
            call.host().checkDeadline();
            for (int state = paths.length - 1; state >= 0; state--) {
                boolean isLabel = state % 2 == 1;
                double total = state > 0 ? logAdd(paths[state], paths[state - 1]) : paths[state];
                if (isLabel && state > 1 && labels[state / 2] != labels[state / 2 - 1]) {
                    total = logAdd(total, paths[state - 2]);
                }
                paths[state] =
                        total + scores.getDouble(first + step * scores.dim(2) + (isLabel ? labels[state / 2] : blank));
            }
        }
        return -logAdd(paths[paths.length - 1], labels.length > 0 ? paths[paths.length - 2] : NEVER);
    }

    private static double transducer(Call call, int first, int steps, int[] labels, int blank) {
        Tensor scores = call.input(0);
        OperandException.require(labels.length < scores.dim(2), "the input has no room for %s labels", labels.length);
        int classes = scores.dim(3);
        // By how many labels have been emitted.
        double[] paths = new double[labels.length + 1];
        Arrays.fill(paths, 1, paths.length, NEVER);
        for (int step = 0; step < steps; step++) {
            call.host().checkDeadline();
            int row = first + step * scores.dim(2) * classes;
            for (int done = 0; done < labels.length; done++) {
                paths[done + 1] =
                        logAdd(paths[done + 1], paths[done] + scores.getDouble(row + done * classes + labels[done]));
            }
            for (int done = 0; done < paths.length; done++) {
                paths[done] += scores.getDouble(row + done * classes + blank);
            }
        }
        return -paths[labels.length];
    }

    private static double logAdd(double a, double b) {
        double larger = Math.max(a, b);
        return larger == NEVER ? NEVER : larger + Math.log1p(Math.exp(-Math.abs(a - b)));
    }

    private static void sampleClasses(LossOps.SampleClasses op, Call call) {
        Tensor labels = call.input(0);
        // For each class, 1 more than its place in the list; 0 if it has none.
        int[] places = (int[]) call.zeros(DType.INT32, op.classes()).array();
        int used = 0;
        for (int i = 0; i < labels.size(); i++) {
            int label = atMost(labels, i, op.classes() - 1, "label");
            used += 1 - places[label];
            places[label] = 1;
        }
        Tensor sampled = call.output(1, Math.max(used, op.samples()));
        int count = 0;
        for (int label = 0; label < op.classes(); label++) {
            if (places[label] != 0) {
                sampled.setLong(count, label);
                places[label] = ++count;
            }
        }
        SplittableRandom random = op.seed() == 0 ? new SplittableRandom() : new SplittableRandom(op.seed());
        while (count < sampled.size()) {
            call.host().checkDeadline();
            int label = random.nextInt(op.classes());
            if (places[label] == 0) {
                sampled.setLong(count, label);
                places[label] = ++count;
            }
        }
        Tensor remapped = call.blankOutput();
        for (int i = 0; i < labels.size(); i++) {
            remapped.setLong(i, places[(int) labels.getLong(i)] - 1);
        }
    }
}
