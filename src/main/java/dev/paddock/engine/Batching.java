package dev.paddock.engine;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.Heap;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Type;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.ops.LoweredProgram.Endpoint;
import dev.paddock.passes.RowFact;
import dev.paddock.passes.RowProof;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a model's requests may be merged, and how each of its graph's inputs and outputs is then joined or split.
 *
 * @param counts how many numbers of a request add up in a batch. The first is its items or sequences
 */
record Batching(int counts, List<Seam> inputs, List<Seam> outputs, Optional<String> obstacle) {
    /** An input with no batch axis is compared in full, since only requests that agree on it are merged. */
    private static final int LARGEST_SHARED_INPUT = 64;

    /** An item of this many elements makes so much work that its batch mates would only push it out of a CPU's caches. */
    private static final int SMALLEST_LONE_ITEM = 32 * 1024;

    private static final Seam BY_ITEM = new Seam.Along(0, 0);

    /** Which rows of sequences are assumed to be as many as others. The first assumption that proves enough is used. */
    private enum Assumption {
        NONE,
        INPUTS_AGREE,
        ONE_ROW_EACH
    }

    /** The first axis of each input is taken to be the batch, and the proof shows whether the graph treats it so. */
    static Batching of(LoweredProgram program) {
        Optional<String> fixed = whyNoBatchAxis(program.inputs());
        if (fixed.isPresent()) {
            return alone(fixed.get());
        }
        Batching general = attempt(program, Assumption.NONE);
        if (general.obstacle.isEmpty() || general.counts == 1) {
            return general;
        }
        return Stream.of(Assumption.INPUTS_AGREE, Assumption.ONE_ROW_EACH)
                .map(assumption -> attempt(program, assumption))
                .filter(batching -> batching.obstacle.isEmpty())
                .findFirst()
                .orElse(general);
    }

    private static Batching alone(String reason) {
        return new Batching(0, List.of(), List.of(), Optional.of(reason));
    }

    private static boolean hasBatchAxis(Endpoint input) {
        return !input.shape().isEmpty() && input.shape().get(0) < 0;
    }

    private static Optional<String> whyNoBatchAxis(List<Endpoint> inputs) {
        boolean any = inputs.stream().anyMatch(Batching::hasBatchAxis);
        for (Endpoint input : inputs) {
            double size = input.shape().stream()
                    .mapToDouble(dim -> dim < 0 ? Double.POSITIVE_INFINITY : dim)
                    .reduce(1, (a, b) -> a * b);
            if (!hasBatchAxis(input) && (!any || input.lodLevels() > 0 || size > LARGEST_SHARED_INPUT)) {
                return Optional.of("The input '%s' has the shape %s, whose first axis cannot grow."
                        .formatted(input.name(), input.shape()));
            }
        }
        return any ? Optional.empty() : Optional.of("It has no inputs.");
    }

    private static Batching attempt(LoweredProgram program, Assumption assumption) {
        List<Dim> counts = new ArrayList<>(List.of(Dim.unknown()));
        List<RowFact> facts = new ArrayList<>();
        for (Endpoint input : program.inputs()) {
            Type type = Type.ofSizes(input.dtype(), input.shape());
            // What the request holds at each level, from its outermost sequences down to its rows.
            List<Dim> levels = new ArrayList<>(List.of(counts.get(0)));
            for (int level = 1; level <= input.lodLevels(); level++) {
                int count = switch (assumption) {
                    case NONE -> counts.size();
                    case INPUTS_AGREE -> level;
                    case ONE_ROW_EACH -> 0;
                };
                if (count == counts.size()) {
                    counts.add(Dim.unknown());
                }
                levels.add(counts.get(count));
            }
            Dim rows = levels.get(input.lodLevels());
            facts.add(
                    hasBatchAxis(input)
                            ? new RowFact.Rows(type.withDim(0, rows), 0, rows, Dim.ONE)
                            : new RowFact.Shared(type));
            for (int level = 0; level < input.lodLevels(); level++) {
                facts.add(new RowFact.Offsets(Type.ofRank(DType.INT64, 1), levels.get(level), levels.get(level + 1)));
            }
        }
        RowProof proof = new RowProof(counts, program.perSequence());
        RowProof.Verdict verdict = proof.prove(program.graph(), facts);
        Optional<String> obstacle = verdict.obstacle().or(() -> whyUnsplittable(program, verdict.outputs()));
        return obstacle.isPresent()
                ? new Batching(counts.size(), List.of(), List.of(), obstacle)
                : new Batching(counts.size(), seams(facts, proof), seams(verdict.outputs(), proof), obstacle);
    }

    private static Optional<String> whyUnsplittable(LoweredProgram program, List<RowFact> facts) {
        for (Endpoint output : program.outputs()) {
            for (RowFact fact : facts.subList(output.position(), output.position() + 1 + output.lodLevels())) {
                if (fact instanceof RowFact.Sizes || fact instanceof RowFact.Places) {
                    return Optional.of("The output '%s' depends on the size of the batch.".formatted(output.name()));
                }
                if (fact instanceof RowFact.Rows rows && !rows.laps().is(1)) {
                    return Optional.of("The output '%s' interleaves the rows of the batch.".formatted(output.name()));
                }
            }
        }
        return Optional.empty();
    }

    private static List<Seam> seams(List<RowFact> facts, RowProof proof) {
        List<Seam> seams = new ArrayList<>();
        for (RowFact fact : facts) {
            if (fact instanceof RowFact.Rows rows) {
                seams.add(new Seam.Along(rows.axis(), proof.countOf(rows.size())));
            } else if (fact instanceof RowFact.Offsets offsets) {
                seams.add(new Seam.Chained(proof.countOf(offsets.count())));
            } else {
                seams.add(new Seam.Whole());
            }
        }
        return List.copyOf(seams);
    }

    /** A request's counts, or null if it does not meet what the proof assumed, and so must run alone. */
    int @Nullable [] countsOf(List<Tensor> bound) {
        if (obstacle.isPresent()) {
            return null;
        }
        int[] found = new int[counts];
        for (int i = 0; i < bound.size(); i++) {
            if (bound.get(i).size() == 0 || !inputs.get(i).note(bound.get(i), found)) {
                return null;
            }
        }
        return found;
    }

    /** Whether a CPU is faster on these inputs one item at a time. */
    boolean hasLargeItems(List<Tensor> bound) {
        long elements = 0;
        for (Tensor input : bound) {
            elements += input.size();
        }
        int[] found = elements < SMALLEST_LONE_ITEM ? null : countsOf(bound);
        return found != null
                && elements / found[0] >= SMALLEST_LONE_ITEM
                && Stream.concat(inputs.stream(), outputs.stream()).allMatch(BY_ITEM::equals);
    }

    boolean runsByItem(List<Tensor> bound) {
        return hasLargeItems(bound) && bound.get(0).dim(0) > 1;
    }

    /** Gives what {@code graph} gives for the whole batch, but runs it on one item at a time if the items are large. */
    List<Tensor> runInCache(List<Tensor> bound, Executable graph, Deadline deadline) {
        if (!runsByItem(bound)) {
            return graph.run(bound, deadline);
        }
        int items = bound.get(0).dim(0);
        List<Tensor> own = bound.stream().map(input -> resized(input, 1)).toList();
        List<Tensor> results = new ArrayList<>();
        for (int next = 0; next < items; next++) {
            int item = next;
            for (int i = 0; i < own.size(); i++) {
                Tensor slice = own.get(i);
                System.arraycopy(bound.get(i).array(), item * slice.size(), slice.array(), 0, slice.size());
            }
            if (!graph.lend(own, deadline, parts -> collect(parts, item, items, results))) {
                return graph.run(bound, deadline); // Only a run can charge so much to the budget.
            }
        }
        return results;
    }

    /** Copies one item's outputs into the batch's, unless those would be too large to hold outside a run. */
    private static boolean collect(List<Tensor> parts, int item, int items, List<Tensor> results) {
        if (parts.stream().mapToLong(TensorBytes::length).sum() * items > Heap.roomForRuns() / 8) {
            return false;
        }
        for (int i = 0; i < parts.size(); i++) {
            Tensor part = parts.get(i);
            if (item == 0) {
                results.add(resized(part, Math.multiplyExact(part.dim(0), items)));
            }
            System.arraycopy(part.array(), 0, results.get(i).array(), item * part.size(), part.size());
        }
        return true;
    }

    private static Tensor resized(Tensor model, int rows) {
        int[] shape = model.shape();
        shape[0] = rows;
        return Tensor.zeros(model.dtype(), shape);
    }

    /** What must be equal in requests that are merged. */
    Object keyOf(List<Tensor> bound) {
        List<Object> key = new ArrayList<>(bound.size());
        for (int i = 0; i < bound.size(); i++) {
            key.add(inputs.get(i).keyOf(bound.get(i)));
        }
        return key;
    }
}
