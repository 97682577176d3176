package dev.paddock.engine;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.Heap;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SavedModel;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.program.Declared;
import dev.paddock.program.Limits;
import dev.paddock.program.Parameter;
import dev.paddock.program.Program;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** A model that a back end has compiled. It keeps its files open, since parameters are read from them on demand. */
final class LoadedModel implements Model {
    private static final Duration WARM_UP_TIME = Duration.ofSeconds(5);

    private final SavedModel saved;
    private final Signature signature;
    private final Gradients gradients;
    private final Inspector inspector;
    private final Replicas replicas;
    private final Batching batching;
    private final long weightBytes;
    private final long heapBytes;
    private final AtomicBoolean closed = new AtomicBoolean();

    LoadedModel(
            SavedModel saved,
            Program program,
            LoweredProgram lowered,
            Signature signature,
            Gradients gradients,
            Replicas replicas,
            Inspector inspector) {
        this.saved = saved;
        this.signature = signature;
        this.gradients = gradients;
        this.replicas = replicas;
        this.inspector = inspector;
        this.batching = Batching.of(lowered);
        this.weightBytes =
                program.parameters().stream().mapToLong(LoadedModel::bytesOf).sum();
        this.heapBytes = replicas.device().equals("cpu") ? weightBytes : 0;
        Heap.addWeights(heapBytes);
    }

    private static long bytesOf(Parameter parameter) {
        return parameter.variable().type() instanceof Declared.Dense dense
                ? dense.dims().stream().reduce((long) dense.dtype().bytes(), (bytes, size) -> bytes * Math.max(size, 0))
                : 0;
    }

    @Override
    public List<TensorSpec> inputs() {
        return signature.inputs();
    }

    @Override
    public List<TensorSpec> outputs() {
        return signature.outputs();
    }

    @Override
    public String format() {
        return saved.program().dialect().toString();
    }

    @Override
    public String device() {
        return replicas.device();
    }

    @Override
    public Placement placement() {
        return replicas.placement();
    }

    @Override
    public Optional<String> whyUnbatchable() {
        return batching.obstacle();
    }

    Batching batching() {
        return batching;
    }

    @Override
    public long weightBytes() {
        return weightBytes;
    }

    @Override
    public void check(Map<String, Tensor> inputs, RunOptions options) {
        prepare(inputs, options);
    }

    @Override
    public PreparedRun prepare(Map<String, Tensor> inputs, RunOptions options) {
        Limits limits = saved.program().limits();
        inputs.forEach((name, tensor) -> limits.requireTensor(
                "Input", name, (long) tensor.size() * tensor.dtype().bytes()));
        if (gradients.serves(inputs, options)) {
            gradients.check(inputs, options);
            return checkpoint -> options.deliver(gradients.run(inputs, options, begin(options, checkpoint)));
        }
        return new ForwardRun(this, signature.bind(inputs), signature.select(options.outputs()), options);
    }

    @Override
    public List<NamedTensor> run(Map<String, Tensor> inputs, RunOptions options) {
        return prepare(inputs, options).run(() -> {});
    }

    /** Runs the graph on its own inputs, in order. */
    List<Tensor> compute(List<Tensor> bound, RunOptions options, Runnable checkpoint) {
        Deadline deadline = begin(options, checkpoint);
        Executable executable = replicas.on(options.device());
        return device().equals("cpu") && options.profileReceiver() == null
                ? batching.runInCache(bound, executable, deadline)
                : Profiler.run(executable, bound, deadline, options);
    }

    /** Likewise, but its outputs hold only until {@code reader} returns. */
    <T> T lend(List<Tensor> bound, RunOptions options, Runnable checkpoint, Function<List<Tensor>, T> reader) {
        return options.profileReceiver() != null || batching.runsByItem(bound)
                ? reader.apply(compute(bound, options, checkpoint))
                : replicas.on(options.device()).lend(bound, begin(options, checkpoint), reader);
    }

    private Deadline begin(RunOptions options, Runnable checkpoint) {
        if (closed.get()) {
            throw new PaddockException(ErrorCode.UNAVAILABLE, "The model has been closed.", "Load it again.");
        }
        return options.timeout().map(Deadline::after).orElse(Deadline.NONE).withCheckpoint(checkpoint);
    }

    @Override
    public List<ModelFile> files() {
        return inspector.files();
    }

    @Override
    public Inspector inspector() {
        return inspector;
    }

    @Override
    public Optional<String> warmUp() {
        String reason = "";
        for (int size : MadeUpInputs.SIZES) {
            try {
                run(MadeUpInputs.ones(inputs(), size), RunOptions.defaults().withTimeout(WARM_UP_TIME));
                return Optional.empty();
            } catch (PaddockException refusal) {
                reason = refusal.detail();
                if (refusal.code().fault() != ErrorCode.Fault.USER) {
                    break;
                }
            }
        }
        return Optional.of(reason);
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        Heap.addWeights(-heapBytes);
        replicas.close();
        gradients.clear();
        saved.close();
    }
}
