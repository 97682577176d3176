package dev.paddock.engine;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A checked request for ordinary outputs. */
final class ForwardRun implements PreparedRun {
    private final LoadedModel model;
    /** The graph's inputs, in order. */
    private final List<Tensor> bound;

    private final List<Signature.Output> wanted;
    private final RunOptions options;
    /** Null if it must run alone. */
    private final int @Nullable [] counts;

    private final Optional<Object> key;

    ForwardRun(LoadedModel model, List<Tensor> bound, List<Signature.Output> wanted, RunOptions options) {
        this.model = model;
        this.bound = bound;
        this.wanted = wanted;
        this.options = options;
        this.counts = model.batching().countsOf(bound);
        // A profile or a time limit of its own would be the whole batch's.
        boolean merges = counts != null
                && options.profileReceiver() == null
                && options.timeout().isEmpty();
        this.key = merges ? Optional.of(List.of(model, model.batching().keyOf(bound))) : Optional.empty();
    }

    @Override
    public List<NamedTensor> run(Runnable checkpoint) {
        return runAlone(options, checkpoint);
    }

    /** {@code terms} are its own options, or those of the batch that it is in. */
    private List<NamedTensor> runAlone(RunOptions terms, Runnable checkpoint) {
        return options.lendsOutputs()
                ? model.lend(bound, terms, checkpoint, results -> deliver(results::get))
                : deliver(model.compute(bound, terms, checkpoint)::get);
    }

    @Override
    public Optional<Object> mergeKey() {
        return key;
    }

    @Override
    public long rows() {
        return counts == null ? 1 : counts[0];
    }

    @Override
    public List<List<NamedTensor>> runWith(List<PreparedRun> mates, Runnable checkpoint) {
        List<ForwardRun> all = new ArrayList<>(List.of(this));
        for (PreparedRun mate : mates) {
            if (key.isEmpty() || !key.equals(mate.mergeKey())) {
                throw new IllegalArgumentException("Only runs with equal keys can be merged.");
            }
            all.add((ForwardRun) mate);
        }
        if (model.device().equals("cpu") && model.batching().hasLargeItems(bound)) {
            // They would run one at a time even if joined, so copying them together and apart gains nothing.
            return all.stream().map(run -> run.runAlone(options, checkpoint)).toList();
        }
        List<Tensor> joined = new ArrayList<>(bound.size());
        for (Seam seam : model.batching().inputs()) {
            joined.add(seam.join(
                    all.stream().map(run -> run.bound.get(joined.size())).toList()));
        }
        List<Tensor> results = model.compute(joined, options, checkpoint);
        List<int[]> allCounts =
                all.stream().map(run -> Objects.requireNonNull(run.counts)).toList();
        Map<Integer, List<Tensor>> parts = new HashMap<>();
        Function<Integer, List<Tensor>> split =
                position -> model.batching().outputs().get(position).split(results.get(position), allCounts);
        return IntStream.range(0, all.size())
                .mapToObj(i -> all.get(i)
                        .deliver(position ->
                                parts.computeIfAbsent(position, split).get(i)))
                .toList();
    }

    private List<NamedTensor> deliver(IntFunction<Tensor> result) {
        List<NamedTensor> outputs = new ArrayList<>(wanted.size());
        for (Signature.Output output : wanted) {
            outputs.add(new NamedTensor(output.name(), result.apply(output.position())));
        }
        return options.deliver(Collections.unmodifiableList(outputs));
    }
}
