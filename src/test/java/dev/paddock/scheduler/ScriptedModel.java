package dev.paddock.scheduler;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.Placement;
import dev.paddock.engine.PreparedRun;
import dev.paddock.engine.RunOptions;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Answers with its input {@code x}, merges requests of one length, and records its batches by their first elements. */
final class ScriptedModel extends FakeModel {
    final List<List<Integer>> batches = new CopyOnWriteArrayList<>();
    volatile List<String> devices = List.of("cpu");
    /** Sees each batch, and its checkpoint. */
    volatile BiConsumer<List<Integer>, Runnable> script = (batch, checkpoint) -> {};

    /** Runs go on, passing checkpoints, until the result is completed. */
    CompletableFuture<Void> computeUntilTold() {
        CompletableFuture<Void> told = new CompletableFuture<>();
        script = (batch, checkpoint) -> await(() -> {
            checkpoint.run();
            return told.isDone();
        });
        return told;
    }

    @Override
    public Placement placement() {
        return new Placement(devices, List.of(), List.of());
    }

    @Override
    public PreparedRun prepare(Map<String, Tensor> inputs, RunOptions options) {
        return new Echo(inputs.get("x"));
    }

    private final class Echo implements PreparedRun {
        private final Tensor x;

        Echo(Tensor x) {
            this.x = x;
        }

        @Override
        public List<NamedTensor> run(Runnable checkpoint) {
            return runWith(List.of(), checkpoint).get(0);
        }

        @Override
        public Optional<Object> mergeKey() {
            return Optional.of(x.size());
        }

        @Override
        public List<List<NamedTensor>> runWith(List<PreparedRun> mates, Runnable checkpoint) {
            List<Tensor> all = Stream.concat(Stream.of(this), mates.stream())
                    .map(run -> ((Echo) run).x)
                    .toList();
            List<Integer> batch =
                    all.stream().map(each -> (int) each.getLong(0)).toList();
            batches.add(batch);
            script.accept(batch, checkpoint);
            return all.stream().map(each -> List.of(new NamedTensor("x", each))).toList();
        }
    }
}
