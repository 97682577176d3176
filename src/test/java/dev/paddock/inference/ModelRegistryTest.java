package dev.paddock.inference;

import static dev.paddock.scheduler.FakeModel.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Traces;
import dev.paddock.repository.DataFolder;
import dev.paddock.repository.ModelRepository;
import dev.paddock.repository.StoredFile;
import dev.paddock.scheduler.DeviceScheduler;
import dev.paddock.scheduler.MemoryBudget;
import dev.paddock.scheduler.QueueLimits;
import dev.paddock.scheduler.Scheduler;
import dev.paddock.tensor.Tensor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelRegistryTest {
    @TempDir
    Path data;

    @TempDir
    Path imports;

    private final FakeLoader loader = new FakeLoader();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final DeviceScheduler scheduler = DeviceScheduler.start("cpu", 2, new QueueLimits(64, 1 << 20));
    private final ExecutorService clients = Executors.newCachedThreadPool();
    private DataFolder folder;
    private ModelRepository repository;
    private ModelRegistry registry;

    @BeforeEach
    void open() {
        folder = DataFolder.open(data);
        repository = ModelRepository.open(folder);
        Monitor monitor =
                new Monitor(meters, Traces.OFF, List::of, new Scheduler(List.of(scheduler), MemoryBudget.ofHeap()));
        registry = new ModelRegistry(repository, loader, monitor, LoadLimits.GENEROUS);
    }

    @AfterEach
    void stop() throws IOException {
        clients.shutdown();
        scheduler.close();
        close();
    }

    @Test
    void aRequestThatExhaustsTheHeapIsWorthRetryingOnlyIfItHadCompany() throws IOException {
        add("m", "one", false);
        InferenceService service = new InferenceService(registry, scheduler, Duration.ofMinutes(5));
        InferenceService.Decoder<Request> exhausting = expected -> {
            throw new OutOfMemoryError();
        };

        assertThatThrownBy(() -> service.infer("m", null, exhausting))
                .hasFieldOrPropertyWithValue("code", ErrorCode.TOO_LARGE);
        assertThatThrownBy(() -> service.infer(
                        "m", null, outer -> service.infer("m", null, exhausting).request()))
                .hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);

        loader.last().duringRun = () -> {
            throw new OutOfMemoryError();
        };
        Request request = new Request(Map.of("x", Tensor.of(new float[1], 1)), List.of(), Optional.empty());
        assertThatThrownBy(() -> service.infer("m", null, expected -> request))
                .hasFieldOrPropertyWithValue("code", ErrorCode.TOO_LARGE);
        assertThatThrownBy(() -> service.infer(
                        "m",
                        null,
                        outer -> service.infer("m", null, expected -> request).request()))
                .hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
    }

    @Test
    void theNewestVersionThatIsNotStagedAnswers() throws IOException {
        add("m", "one", false);
        add("m", "two", false);
        add("m", "three", true);
        assertThat(infer("m", null)).isEqualTo(2);
        assertThat(infer("m", "3")).isEqualTo(3);

        registry.deleteVersion("m", "2");
        assertThat(infer("m", null)).isEqualTo(1);

        registry.deleteVersion("m", "1");
        assertThatThrownBy(() -> infer("m", null)).hasMessageContaining("only staged versions");
    }

    @Test
    void aRefusalLeavesNothingAndTakesNoNumber() throws IOException {
        assertThatThrownBy(() -> add("m", "broken", false)).hasMessageContaining("It is broken.");
        assertThatThrownBy(() -> add("m", "huge", false)).hasMessageContaining("does not fit");
        assertThatThrownBy(() -> add("../m", "fine", false)).hasMessageContaining("cannot be a model's name");

        assertThat(registry.models()).isEmpty();
        assertThat(data.resolve("files")).isEmptyDirectory();
        assertThat(add("m", "fine", false).stored().number()).isEqualTo(1);
    }

    @Test
    void aFailedWarmUpIsNoRefusal() throws IOException {
        assertThat(add("m", "cold", false).requireReady().loaded().whyCold().orElseThrow())
                .contains("No made-up input");
        assertThat(infer("m", null)).isEqualTo(1);
    }

    @Test
    void aRequestUnderWayKeepsADeletedModelAndItsFiles() throws Exception {
        add("m", "one", false);
        CompletableFuture<Void> gate = loader.last().holdRuns();
        Future<Integer> answer = clients.submit(() -> infer("m", null));
        await(() -> loader.last().runs.get() == 1);

        registry.deleteModel("m");
        assertThat(loader.last().closings).hasValue(0);
        assertThat(repository.collect()).isZero();
        assertThat(data.resolve("files")).isNotEmptyDirectory();
        assertThatThrownBy(() -> infer("m", null)).hasMessageContaining("no model 'm'");

        gate.complete(null);
        assertThat(answer.get()).isEqualTo(1);
        assertThat(loader.last().closings).hasValue(1);
        repository.collect();
        assertThat(data.resolve("files")).isEmptyDirectory();
        assertThat(meters.getMeters()).isEmpty();
    }

    @Test
    void noRequestFailsWhileVersionsAreSwapped() throws Exception {
        add("m", "same bytes", false);
        AtomicBoolean swapping = new AtomicBoolean(true);
        List<Future<?>> callers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            callers.add(clients.submit(() -> {
                while (swapping.get()) {
                    infer("m", null);
                }
                return null;
            }));
        }
        for (int old = 1; old <= 30; old++) {
            add("m", "same bytes", false);
            registry.deleteVersion("m", Integer.toString(old));
        }
        swapping.set(false);
        for (Future<?> caller : callers) {
            caller.get();
        }

        assertThat(loader.loaded.subList(0, 30)).allMatch(model -> model.closings.get() == 1);
        restart();
        assertThat(infer("m", null)).isEqualTo(31);
    }

    @Test
    void concurrentUploadsGetDistinctNumbers() throws Exception {
        List<Future<ServedVersion>> uploads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            uploads.add(clients.submit(() -> add("m", "same bytes", false)));
        }
        for (Future<ServedVersion> upload : uploads) {
            upload.get();
        }
        assertThat(registry.model("m").versions())
                .extracting(version -> version.stored().number())
                .containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void aStoredVersionThatWillNotLoadFailsAlone() throws IOException {
        add("a", "one", false);
        Files.writeString(pathOf(add("a", "two", false)), "broken");
        Files.delete(pathOf(add("b", "three", false)));
        add("c", "four", false);

        restart();

        assertThat(infer("a", null)).isEqualTo(1);
        assertThat(infer("c", null)).isEqualTo(1);
        assertThatThrownBy(() -> infer("a", "2")).hasMessageContaining("is missing or damaged");
        assertThatThrownBy(() -> infer("b", null)).hasMessageContaining("could not be loaded");
        registry.deleteModel("b");
    }

    @Test
    void readinessWaitsForStoredModelsAndTheEngine() throws IOException {
        add("m", "one", false);
        close();
        open();
        CompletableFuture<Void> loading = new CompletableFuture<>();
        CompletableFuture<Void> engineWarm = new CompletableFuture<>();
        loader.duringLoad = loading::join;

        Startup startup = new Startup(registry, Optional.empty(), engineWarm);
        assertThat(registry.model("m").select(null).state()).isInstanceOf(VersionState.Loading.class);
        loading.complete(null);
        await(() -> registry.model("m").select(null).state() instanceof VersionState.Ready);
        assertThat(startup.isFinished()).isFalse();

        engineWarm.complete(null);
        startup.await();
        assertThat(startup.isFinished()).isTrue();
    }

    @Test
    void aVersionDeletedWhileItLoadsIsFreed() throws IOException {
        add("m", "one", false);
        loader.duringLoad = () -> registry.deleteModel("m");

        restart();

        assertThat(loader.loaded).hasSize(2).allMatch(model -> model.closings.get() == 1);
        repository.collect();
        assertThat(data.resolve("files")).isEmptyDirectory();
    }

    @Test
    void importsEachFolderAndArchiveOnceByContent() throws IOException {
        write("bad/model", "broken");
        write("folder/inner/model", "one");
        write("folder/.git/index", "changes");
        write("packed.TAR.gz", "two");
        write("README.md", "no model");
        Files.createSymbolicLink(imports.resolve("folder/inner/loop"), imports.resolve("folder"));
        restart();
        assertThat(registry.models()).extracting(ServedModel::name).containsExactly("folder", "packed");
        assertThat(registry.model("folder").select(null).stored().files())
                .extracting(StoredFile::name)
                .containsExactly("inner/model");

        registry.deleteModel("packed");
        write("folder/.git/index", "changed");
        restart();
        assertThat(registry.models()).extracting(ServedModel::name).containsExactly("folder");
        assertThat(infer("folder", null)).isEqualTo(1);

        write("folder/inner/model", "retrained");
        restart();
        assertThat(infer("folder", null)).isEqualTo(2);
    }

    private void close() throws IOException {
        registry.close();
        repository.close();
        folder.close();
    }

    private void restart() throws IOException {
        close();
        open();
        new Startup(registry, Optional.of(imports), CompletableFuture.completedFuture(null)).await();
    }

    private void write(String name, String content) throws IOException {
        Files.createDirectories(imports.resolve(name).getParent());
        Files.writeString(imports.resolve(name), content);
    }

    private Path pathOf(ServedVersion version) {
        return version.files().modelFiles().get(0).content();
    }

    private ServedVersion add(String model, String content, boolean staged) throws IOException {
        return registry.add(model, staged, files -> {
            files.add("file", new ByteArrayInputStream(content.getBytes(UTF_8)));
            return Settings.defaults();
        });
    }

    /** The number of the version that answered. */
    private int infer(String model, @Nullable String version) throws IOException {
        Request request = new Request(Map.of("x", Tensor.of(new float[1], 1)), List.of(), Optional.empty());
        return new InferenceService(registry, scheduler, Duration.ofMinutes(5))
                .infer(model, version, expected -> request)
                .version()
                .number();
    }

    private record Request(Map<String, Tensor> inputs, List<String> outputNames, Optional<Duration> timeout)
            implements InferRequest {}
}
