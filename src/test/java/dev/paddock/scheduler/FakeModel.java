package dev.paddock.scheduler;

import dev.paddock.engine.Inspector;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.TensorSpec;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Returns its inputs as its outputs. A test can hold its runs, or make them fail. */
public class FakeModel implements Model {
    public final AtomicInteger runs = new AtomicInteger();
    public final AtomicInteger closings = new AtomicInteger();
    public volatile Runnable duringRun = () -> {};
    public volatile Runnable duringWarmUp = () -> {};

    /** Waits for another thread. The limit only keeps a broken test from hanging. */
    public static void await(BooleanSupplier condition) {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            if (i > 60_000) {
                throw new AssertionError("The condition never came to hold.");
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** Runs wait, deaf to their deadline, until the result is completed. */
    public CompletableFuture<Void> holdRuns() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        duringRun = gate::join;
        return gate;
    }

    @Override
    public List<TensorSpec> inputs() {
        return List.of(
                new TensorSpec("x", DType.FLOAT32, List.of(-1L), 0),
                new TensorSpec("words", DType.INT64, List.of(-1L, 1L), 2));
    }

    @Override
    public List<TensorSpec> outputs() {
        return inputs();
    }

    @Override
    public String format() {
        return "fake";
    }

    @Override
    public String device() {
        return "cpu";
    }

    @Override
    public void check(Map<String, Tensor> inputs, RunOptions options) {}

    @Override
    public List<NamedTensor> run(Map<String, Tensor> inputs, RunOptions options) {
        runs.incrementAndGet();
        duringRun.run();
        if (closings.get() > 0) {
            throw new AssertionError("A closed model was run.");
        }
        return (options.outputs().isEmpty() ? inputs.keySet() : options.outputs())
                .stream().map(name -> new NamedTensor(name, inputs.get(name))).toList();
    }

    @Override
    public Inspector inspector() {
        throw new UnsupportedOperationException("A fake model has no program.");
    }

    @Override
    public Optional<String> warmUp() {
        duringWarmUp.run();
        return Optional.empty();
    }

    @Override
    public void close() {
        closings.incrementAndGet();
    }
}
