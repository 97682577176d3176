package dev.paddock.kernel;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.SequenceOps;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Follows the candidates of a beam search back from their last steps. */
final class BacktraceKernel {
    /** One step: where its candidates start among all, each source's prefixes, and each prefix's candidates. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Step(int first, int[] sources, int[] prefixes) {
        int parent(int candidate) {
            int prefix = 0;
            while (prefixes[prefix + 1] <= candidate) {
                prefix++;
            }
            return prefix;
        }
    }

    private BacktraceKernel() {}

    static void register(Kernels table) {
        table.add(SequenceOps.Backtrace.class, BacktraceKernel::run);
    }

    private static void run(SequenceOps.Backtrace op, Call call) {
        List<Step> steps = steps(call);
        double[] scores = call.doubles(call.input(1));
        Tensor sources = call.output(1, steps.get(0).sources().length);
        List<int[]> sentences = new ArrayList<>();
        for (int source = 0; source + 1 < sources.size(); source++) {
            List<int[]> found = new ArrayList<>();
            for (int last = steps.size() - 1; last >= 0 && found.isEmpty(); last--) {
                Step step = steps.get(last);
                for (int i = step.prefixes()[step.sources()[source]];
                        i < step.prefixes()[step.sources()[source + 1]];
                        i++) {
                    call.host().checkDeadline();
                    found.add(trace(steps.subList(0, last + 1), i, call.input(0), op.end()));
                }
            }
            found.sort(Comparator.comparingDouble(path -> -scores[path[path.length - 1]]));
            sentences.addAll(found);
            sources.setLong(source + 1, sentences.size());
        }
        Tensor picks = call.output(
                0,
                Tensor.sizeOf(sentences.stream().mapToInt(path -> path.length).sum()));
        Tensor offsets = call.output(2, sentences.size() + 1);
        int written = 0;
        for (int i = 0; i < sentences.size(); i++) {
            for (int pick : sentences.get(i)) {
                picks.setLong(written++, pick);
            }
            offsets.setLong(i + 1, written);
        }
    }

    /** The candidates that lead to one of the last step, with only the last of its end tokens. */
    private static int[] trace(List<Step> steps, int last, Tensor tokens, long end) {
        int[] path = new int[steps.size()];
        int from = path.length;
        int candidate = last;
        for (int i = steps.size() - 1; i >= 0; i--) {
            int at = steps.get(i).first() + candidate;
            if (from == path.length || tokens.getLong(at) != end) {
                path[--from] = at;
            }
            candidate = steps.get(i).parent(candidate);
        }
        return Arrays.copyOfRange(path, from, path.length);
    }

    private static List<Step> steps(Call call) {
        Tensor counts = call.input(2);
        List<Tensor> sources = split(call.input(3), call.input(4));
        List<Tensor> prefixes = split(call.input(5), call.input(6));
        OperandException.require(
                counts.size() > 0 && sources.size() == counts.size() && prefixes.size() == counts.size(),
                "it needs at least one step, and two levels of sequences in each");
        List<Step> steps = new ArrayList<>();
        int first = 0;
        for (int i = 0; i < counts.size(); i++) {
            int[] candidates = SequenceKernels.bounds(prefixes.get(i), (int) counts.getLong(i));
            steps.add(new Step(first, SequenceKernels.bounds(sources.get(i), candidates.length - 1), candidates));
            OperandException.require(
                    i == 0
                            || (sources.get(i).size() == sources.get(0).size()
                                    && candidates.length - 1 == counts.getLong(i - 1)),
                    "step %s does not continue the one before",
                    i);
            first += (int) counts.getLong(i);
        }
        OperandException.require(
                first == call.input(0).size() && first == call.input(1).size(),
                "it needs one id and one score for each candidate");
        return steps;
    }

    private static List<Tensor> split(Tensor joined, Tensor lengths) {
        List<Tensor> parts = new ArrayList<>();
        int from = 0;
        for (long length : lengths.toLongArray()) {
            parts.add(Tensor.of(Arrays.copyOfRange(joined.longs(), from, from + (int) length), (int) length));
            from += (int) length;
        }
        return parts;
    }
}
