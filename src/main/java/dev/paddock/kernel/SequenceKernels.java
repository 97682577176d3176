package dev.paddock.kernel;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.graph.SequenceOps;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Kernels on sequences that lie end to end. */
final class SequenceKernels {
    private SequenceKernels() {}

    static void register(Kernels table) {
        table.add(SequenceOps.Offsets.class, (op, call) -> offsets(call));
        table.add(SequenceOps.Owners.class, (op, call) -> owners(call));
        table.add(SequenceOps.Summarize.class, SequenceKernels::summarize);
        table.add(SequenceOps.Viterbi.class, (op, call) -> viterbi(call));
        table.add(SequenceOps.EditDistance.class, (op, call) -> editDistance(call));
        table.add(SequenceOps.Best.class, SequenceKernels::best);
        table.add(SequenceOps.Regather.class, (op, call) -> regather(call));
    }

    /** The offsets, checked to divide this many rows. */
    static int[] bounds(Tensor offsets, int rows) {
        require(offsets.size() > 0 && offsets.getLong(0) == 0, "its sequence offsets must start at 0");
        long last = offsets.getLong(offsets.size() - 1);
        require(last == rows, "its sequences or counts cover %s rows, but there are %s", last, rows);
        int[] bounds = new int[offsets.size()];
        for (int i = 1; i < bounds.length; i++) {
            long offset = offsets.getLong(i);
            require(offset >= bounds[i - 1] && offset <= rows, "its sequence offsets must never fall");
            bounds[i] = (int) offset;
        }
        return bounds;
    }

    private static void offsets(Call call) {
        Tensor lengths = call.input(0);
        long[] offsets = call.output(0).longs();
        for (int i = 0; i < lengths.size(); i++) {
            long length = lengths.getLong(i);
            require(length >= 0 && length <= Tensor.MAX_SIZE, "%s is not a possible length or count", length);
            offsets[i + 1] = offsets[i] + length;
        }
    }

    private static void owners(Call call) {
        Tensor out = call.blankOutput();
        int[] bounds = bounds(call.input(0), out.size());
        for (int sequence = 0; sequence + 1 < bounds.length; sequence++) {
            Arrays.fill(out.longs(), bounds[sequence], bounds[sequence + 1], sequence);
        }
    }

    private static void summarize(SequenceOps.Summarize op, Call call) {
        Tensor x = call.input(0);
        int[] bounds = bounds(call.input(1), x.dim(0));
        Tensor out = call.blankOutput();
        int width = x.size(1, x.rank());
        SequenceOps.Summary summary = op.summary();
        call.parallel(out.dim(0), x.size() / out.dim(0) + width, (from, to) -> {
            double[] total = new double[width];
            double[] row = new double[width];
            for (int sequence = from; sequence < to; sequence++) {
                int length = bounds[sequence + 1] - bounds[sequence];
                if (length == 0) {
                    Arrays.fill(total, op.ifEmpty());
                } else if (summary == SequenceOps.Summary.FIRST || summary == SequenceOps.Summary.LAST) {
                    Elements.read(
                            x,
                            (bounds[sequence] + (summary == SequenceOps.Summary.LAST ? length - 1 : 0)) * width,
                            total,
                            width);
                } else {
                    Elements.read(x, bounds[sequence] * width, total, width);
                    for (int step = 1; step < length; step++) {
                        Elements.read(x, (bounds[sequence] + step) * width, row, width);
                        combine(summary, total, row);
                    }
                    double divisor = summary == SequenceOps.Summary.AVERAGE
                            ? length
                            : summary == SequenceOps.Summary.SQRT ? Math.sqrt(length) : 1;
                    for (int i = 0; divisor != 1 && i < width; i++) {
                        total[i] /= divisor;
                    }
                }
                Elements.write(total, out, sequence * width, width);
            }
        });
    }

    private static void combine(SequenceOps.Summary summary, double[] total, double[] row) {
        for (int i = 0; i < total.length; i++) {
            total[i] = summary == SequenceOps.Summary.MAX
                    ? Math.max(total[i], row[i])
                    : summary == SequenceOps.Summary.MIN ? Math.min(total[i], row[i]) : total[i] + row[i];
        }
    }

    private static void viterbi(Call call) {
        Tensor x = call.input(0);
        int tags = x.dim(1);
        int[] bounds = bounds(call.input(1), x.dim(0));
        double[] emissions = call.doubles(x);
        double[] transitions = call.doubles(call.input(2));
        double[] start = call.doubles(call.input(3));
        double[] stop = call.doubles(call.input(4));
        int[] previousTags = (int[]) call.blank(DType.INT32, x.shape()).array();
        Precision precision = Precision.of(x);
        Tensor scores = call.output(0);
        long[] path = call.output(1).longs();
        double[] best = new double[tags];
        double[] next = new double[tags];
        for (int sequence = 0; sequence < scores.size(); sequence++) {
            int first = bounds[sequence];
            int end = bounds[sequence + 1];
            if (first == end) {
                continue;
            }
            Arrays.setAll(best, tag -> precision.round(start[tag] + emissions[first * tags + tag]));
            for (int row = first + 1; row < end; row++) {
                call.host().checkDeadline();
                for (int from = 0; from < tags; from++) {
                    for (int to = 0; to < tags; to++) {
                        double score = precision.round(best[from] + transitions[from * tags + to]);
                        if (from == 0 || score > next[to]) {
                            next[to] = score;
                            previousTags[row * tags + to] = from;
                        }
                    }
                }
                for (int tag = 0; tag < tags; tag++) {
                    best[tag] = precision.round(next[tag] + emissions[row * tags + tag]);
                }
            }
            int last = 0;
            for (int tag = 0; tag < tags; tag++) {
                best[tag] = precision.round(best[tag] + stop[tag]);
                last = best[tag] > best[last] ? tag : last;
            }
            scores.setDouble(sequence, best[last]);
            path[end - 1] = last;
            for (int row = end - 1; row > first; row--) {
                path[row - 1] = previousTags[row * tags + (int) path[row]];
            }
        }
    }

    private static void editDistance(Call call) {
        long[] left = call.input(0).longs();
        long[] right = call.input(2).longs();
        int[] leftBounds = bounds(call.input(1), call.input(0).size());
        int[] rightBounds = bounds(call.input(3), call.input(2).size());
        long[] distances = call.output(0).longs();
        long[] costs = call.blank(DType.INT64, call.input(2).size() + 1).longs();
        for (int pair = 0; pair + 1 < leftBounds.length; pair++) {
            int length = rightBounds[pair + 1] - rightBounds[pair];
            for (int j = 0; j <= length; j++) {
                costs[j] = j;
            }
            for (int i = leftBounds[pair]; i < leftBounds[pair + 1]; i++) {
                call.host().checkDeadline();
                long diagonal = costs[0]++;
                for (int j = 1; j <= length; j++) {
                    long replacing = diagonal + (left[i] == right[rightBounds[pair] + j - 1] ? 0 : 1);
                    diagonal = costs[j];
                    costs[j] = Math.min(replacing, Math.min(costs[j], costs[j - 1]) + 1);
                }
            }
            distances[pair] = costs[length];
        }
    }

    private static void best(SequenceOps.Best op, Call call) {
        double[] scores = call.doubles(call.input(0));
        int[] bounds = bounds(call.input(1), call.input(0).size());
        LongStream.Builder chosen = LongStream.builder();
        for (int sequence = 0; sequence + 1 < bounds.length; sequence++) {
            call.host().checkDeadline();
            Arrays.stream(Ranking.best(scores, Ranking.descending(bounds[sequence], bounds[sequence + 1]), op.limit()))
                    .forEach(chosen::add);
        }
        long[] indices = chosen.build().toArray();
        System.arraycopy(indices, 0, call.output(0, indices.length).longs(), 0, indices.length);
    }

    private static void regather(Call call) {
        Tensor owners = call.input(0);
        long[] order = call.blankOutput().longs();
        for (int row = 0; row < owners.size(); row++) {
            order[row] = owners.getLong(row) << Integer.SIZE | row;
        }
        Arrays.sort(order, 0, owners.size());
        for (int row = 0; row < owners.size(); row++) {
            order[row] = (int) order[row];
        }
    }
}
