package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.task.ModelTask;
import dev.paddock.task.Runner;
import dev.paddock.task.ocr.OcrPipeline;
import dev.paddock.task.ocr.Role;
import dev.paddock.task.ocr.Stage;
import dev.paddock.tensor.Tensor;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A pipeline's model, whose version stays the same for the whole of a session. */
final class SessionStage implements Stage {
    private final Session.Target target;
    private final Runner runner;

    private SessionStage(Session session, String model) {
        this.target = session.open(model, null);
        this.runner = new SessionRunner(session, target);
    }

    static OcrPipeline assemble(Session session, Map<Role, String> models) {
        Map<Role, Stage> stages = new EnumMap<>(Role.class);
        models.forEach((role, model) -> stages.put(role, new SessionStage(session, model)));
        return new OcrPipeline(stages);
    }

    @Override
    public ModelTask task() {
        return target.version().requireReady().loaded().task();
    }

    @Override
    public Model model() {
        return target.model();
    }

    @Override
    public List<Tensor> run(Map<String, Tensor> inputs) {
        return runner.run(inputs);
    }

    @Override
    public void reserve(long bytes) {
        runner.reserve(bytes);
    }

    @Override
    public <T> CompletableFuture<T> submit(Map<String, Tensor> inputs, Function<List<Tensor>, T> reader) {
        return target.submitLending(
                inputs,
                outputs ->
                        reader.apply(outputs.stream().map(NamedTensor::tensor).toList()));
    }

    @Override
    public <T> T await(CompletableFuture<T> run) {
        return Session.await(run);
    }
}
