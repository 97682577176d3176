package dev.paddock.inference;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.engine.Model;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.Settings;
import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Traces;
import dev.paddock.repository.ModelRepository;
import dev.paddock.scheduler.DeviceScheduler;
import dev.paddock.scheduler.MemoryBudget;
import dev.paddock.scheduler.QueueLimits;
import dev.paddock.scheduler.Scheduler;
import dev.paddock.tensor.Tensor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One server's registry and services over a repository, which other rigs may share. Its models are fakes. */
final class Rig implements AutoCloseable {
    static final long MODEL_BYTES = 100 << 20;

    final FakeLoader loader = new FakeLoader();
    final MeterRegistry meters = new SimpleMeterRegistry();
    final Scheduler scheduler = new Scheduler(
            List.of(DeviceScheduler.start("cpu", 2, new QueueLimits(64, 1 << 20))), MemoryBudget.ofHeap());
    final Monitor monitor = new Monitor(meters, Traces.OFF, List::of, scheduler);
    final ModelRegistry registry;
    final Rollouts rollouts;
    final InferenceService inference;

    /** Its budget has room for {@code models} of them. */
    Rig(ModelRepository repository, int models) {
        LoadLimits limits = new LoadLimits(device -> models * MODEL_BYTES + MODEL_BYTES / 2, Duration.ofMinutes(5), 8);
        registry = new ModelRegistry(repository, this::load, monitor, limits);
        rollouts = new Rollouts(registry);
        inference = new InferenceService(registry, scheduler, Duration.ofMinutes(5));
        inference.mirrorTo(new Shadows(registry, inference));
        registry.loadStored();
    }

    ServedVersion add(String model, boolean staged) {
        return add(model, staged, "plain");
    }

    /** A version of "floor N" answers N for any smaller input; the others echo theirs. */
    ServedVersion add(String model, boolean staged, String content) {
        try {
            return registry.add(model, staged, files -> {
                files.add(content, new ByteArrayInputStream(content.getBytes(UTF_8)));
                return Settings.defaults();
            });
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The number of the version that answered. */
    int infer(String model, @Nullable String version) {
        return infer(model, version, 0).version().number();
    }

    InferenceService.Answer<Request> infer(String model, @Nullable String version, float x) {
        Request request = new Request(Map.of("x", Tensor.of(new float[] {x}, 1)), List.of(), Optional.empty());
        try {
            return inference.infer(model, version, expected -> request);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    List<String> states(String model) {
        return registry.model(model).versions().stream()
                .map(version -> version.state().word())
                .toList();
    }

    @Override
    public void close() {
        registry.close();
        scheduler.close();
    }

    private Model load(List<ModelFile> files, Settings settings) {
        Model fake = loader.load(files, settings);
        String name = files.get(0).name();
        float floor = name.startsWith("floor ") ? Float.parseFloat(name.substring(6)) : Float.NEGATIVE_INFINITY;
        return (Model) Proxy.newProxyInstance(
                Model.class.getClassLoader(), new Class<?>[] {Model.class}, (proxy, method, arguments) -> {
                    try {
                        return switch (method.getName()) {
                            case "weightBytes" -> MODEL_BYTES;
                            case "equals" -> proxy == arguments[0];
                            case "run" -> raise((List<?>) method.invoke(fake, arguments), floor);
                            case "prepare" -> InvocationHandler.invokeDefault(proxy, method, arguments);
                            default -> method.invoke(fake, arguments);
                        };
                    } catch (InvocationTargetException thrown) {
                        throw thrown.getCause();
                    }
                });
    }

    private static List<NamedTensor> raise(List<?> outputs, float floor) {
        float x = (float) ((NamedTensor) outputs.get(0)).tensor().getDouble(0);
        return List.of(new NamedTensor("x", Tensor.of(new float[] {Math.max(x, floor)}, 1)));
    }

    record Request(Map<String, Tensor> inputs, List<String> outputNames, Optional<Duration> timeout)
            implements InferRequest {}
}
