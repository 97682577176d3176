package dev.paddock.engine;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How the outputs of one run differ from those of a reference run: the first run's in order, then any that it lacks. */
public record Comparison(List<Output> outputs) {
    public Comparison {
        outputs = List.copyOf(outputs);
    }

    /** Pairs outputs by name. Floats must be within the tolerance, and all else equal. */
    public static Comparison of(List<NamedTensor> candidate, List<NamedTensor> reference, Tolerance tolerance) {
        Map<String, List<Tensor>> ours = byName(candidate);
        Map<String, List<Tensor>> theirs = byName(reference);
        Set<String> names = new LinkedHashSet<>(ours.keySet());
        names.addAll(theirs.keySet());
        List<Output> outputs = new ArrayList<>();
        for (String name : names) {
            List<Tensor> values = ours.getOrDefault(name, List.of());
            List<Tensor> references = theirs.getOrDefault(name, List.of());
            for (int i = 0; i < Math.max(values.size(), references.size()); i++) {
                outputs.add(compare(name, pick(values, i), pick(references, i), tolerance));
            }
        }
        return new Comparison(outputs);
    }

    /** Whether every output is {@link Verdict#CLOSE}. */
    public boolean isClose() {
        return outputs.stream().allMatch(output -> output.verdict() == Verdict.CLOSE);
    }

    private static Map<String, List<Tensor>> byName(List<NamedTensor> outputs) {
        Map<String, List<Tensor>> tensors = new LinkedHashMap<>();
        outputs.forEach(output -> tensors.computeIfAbsent(output.name(), name -> new ArrayList<>())
                .add(output.tensor()));
        return tensors;
    }

    /** A program may fetch one name more often than another does. */
    private static @Nullable Tensor pick(List<Tensor> tensors, int position) {
        return tensors.isEmpty() ? null : tensors.get(Math.min(position, tensors.size() - 1));
    }

    private static Output compare(
            String name, @Nullable Tensor value, @Nullable Tensor reference, Tolerance tolerance) {
        Difference difference = null;
        Verdict verdict;
        if (value == null || reference == null) {
            verdict = Verdict.MISSING;
        } else if (value.dtype() != reference.dtype()) {
            verdict = Verdict.TYPE_MISMATCH;
        } else if (!value.hasShapeOf(reference)) {
            verdict = Verdict.SHAPE_MISMATCH;
        } else {
            difference = measure(value, reference, tolerance);
            verdict = difference.mismatches() == 0 ? Verdict.CLOSE : Verdict.DIFFERENT;
        }
        return new Output(name, verdict, spec(name, value), spec(name, reference), difference);
    }

    private static Difference measure(Tensor value, Tensor reference, Tolerance tolerance) {
        boolean floats = value.dtype().isFloat();
        int mismatches = 0;
        int first = -1;
        double absolute = 0;
        double relative = 0;
        for (int i = 0; i < value.size(); i++) {
            double ours = value.getDouble(i);
            double theirs = reference.getDouble(i);
            if (floats ? !tolerance.isClose(ours, theirs) : value.getLong(i) != reference.getLong(i)) {
                first = mismatches++ == 0 ? i : first;
            }
            if (Double.isFinite(ours) && Double.isFinite(theirs)) {
                double gap = floats ? Math.abs(ours - theirs) : distance(value.getLong(i), reference.getLong(i));
                absolute = Math.max(absolute, gap);
                relative = theirs == 0 ? relative : Math.max(relative, gap / Math.abs(theirs));
            }
        }
        return new Difference(mismatches, first, absolute, relative);
    }

    /** Subtracted as integers, since a double cannot tell large neighbours apart. */
    private static double distance(long a, long b) {
        long gap = Math.max(a, b) - Math.min(a, b);
        return gap >= 0 ? (double) gap : 0x1p64 + (double) gap;
    }

    private static @Nullable TensorSpec spec(String name, @Nullable Tensor tensor) {
        return tensor == null
                ? null
                : new TensorSpec(
                        name,
                        tensor.dtype(),
                        Arrays.stream(tensor.shape()).asLongStream().boxed().toList(),
                        0);
    }

    /** What was found for one output. */
    public enum Verdict {
        CLOSE,
        DIFFERENT,
        SHAPE_MISMATCH,
        TYPE_MISMATCH,
        /** Only one of the runs has it. */
        MISSING
    }

    /**
     * One output.
     *
     * @param candidate null if that run lacks it; so is {@code reference}
     * @param difference null unless the types and shapes agree
     */
    public record Output(
            String name,
            Verdict verdict,
            @Nullable TensorSpec candidate,
            @Nullable TensorSpec reference,
            @Nullable Difference difference) {}

    /**
     * How far apart the elements are.
     *
     * @param firstMismatch a flat index, or -1
     * @param maxAbsolute the largest gap between two finite elements
     * @param maxRelative likewise, as a share of the reference, where that is not zero
     */
    public record Difference(int mismatches, int firstMismatch, double maxAbsolute, double maxRelative) {}
}
