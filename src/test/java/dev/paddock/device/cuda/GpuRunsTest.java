package dev.paddock.device.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.cpu.CpuBackend;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What lies around the kernels: graphs, memory, copies, threads and failures. */
@ExtendWith(StandIn.class)
class GpuRunsTest {
    private final List<Gpus> opened = new ArrayList<>();

    private Gpu open(String... variables) {
        Map<String, String> environment = new HashMap<>(StandIn.environment());
        IntStream.range(0, variables.length / 2).forEach(i -> environment.put(variables[2 * i], variables[2 * i + 1]));
        opened.add(Gpus.discover(GpuOptions.of(environment)));
        return opened.get(opened.size() - 1).all().get(0);
    }

    @AfterEach
    void close() {
        opened.forEach(Gpus::close);
    }

    private static GpuExecutable doubling(Gpu gpu) {
        Builder builder = new Builder(Kernels::evaluate);
        Value x = builder.input(Type.ofRank(DType.FLOAT32, 1));
        return gpu.backend("fp32", GpuTrial.CPU).compile(builder.finish(List.of(x.mul(2))));
    }

    private static void assertDoubles(Executable executable, int size) {
        float[] values = new float[size];
        int start = ThreadLocalRandom.current().nextInt(1000);
        IntStream.range(0, size).forEach(i -> values[i] = start + i);
        float[] got = executable
                .run(List.of(Tensor.of(values, size)), Deadline.NONE)
                .get(0)
                .floats();
        assertThat(IntStream.range(0, size)
                        .filter(i -> got[i] != 2f * (start + i))
                        .findFirst())
                .isEmpty();
    }

    private static void assertRefused(Runnable run, ErrorCode code) {
        assertThatThrownBy(run::run)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    @Test
    void aRepeatedShapeIsOneGraphLaunchAndAllocatesNothing() {
        Executable executable = doubling(open());
        assertDoubles(executable, 40);
        assertDoubles(executable, 40);
        long launches = StandIn.calls("cuLaunchKernel");
        long allocations = StandIn.calls("cuMemAlloc_v2");
        long waits = StandIn.calls("cuStreamSynchronize");
        IntStream.range(0, 5).forEach(i -> assertDoubles(executable, 40));
        assertThat(StandIn.calls("cuGraphLaunch")).isEqualTo(5);
        assertThat(StandIn.calls("cuStreamSynchronize")).isEqualTo(waits + 5);
        assertThat(StandIn.calls("cuLaunchKernel")).isEqualTo(launches);
        assertThat(StandIn.calls("cuMemAlloc_v2")).isEqualTo(allocations);
    }

    @Test
    void manyShapesKeepFewGraphsKernelsAndBlocks() {
        Executable executable = doubling(open());
        for (int size = 100; size < 400; size++) {
            assertDoubles(executable, size);
            assertDoubles(executable, size);
        }
        assertThat(StandIn.calls("cuGraphInstantiateWithFlags") - StandIn.calls("cuGraphExecDestroy"))
                .isEqualTo(Replays.MOST_GRAPHS);
        assertThat(StandIn.calls("cuModuleLoadData")).isEqualTo(2);
        assertThat(StandIn.calls("cuMemAlloc_v2")).isLessThan(25);
        executable.close();
        assertThat(StandIn.calls("cuGraphInstantiateWithFlags")).isEqualTo(StandIn.calls("cuGraphExecDestroy"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuStreamBeginCapture_v2", "cuStreamEndCapture", "cuGraphInstantiateWithFlags"})
    void aFailedCaptureCostsNoAnswerAndIsNotTriedAgain(String call) {
        StandIn.fail(call, 901, StandIn.ALWAYS);
        Executable executable = doubling(open());
        IntStream.range(0, 5).forEach(i -> assertDoubles(executable, 40));
        assertThat(StandIn.calls(call)).isOne();
    }

    @Test
    void copiesLargerThanThePinnedMemoryGoInPiecesUntilItHasGrown() {
        Executable executable = doubling(open());
        IntStream.range(0, 3).forEach(i -> assertDoubles(executable, 40));
        IntStream.range(0, 3).forEach(i -> assertDoubles(executable, 300_000));
        assertDoubles(executable, 40);
        assertThat(StandIn.calls("cuMemHostAlloc")).isEqualTo(2);
        assertThat(StandIn.calls("cuGraphLaunch")).isEqualTo(2);
    }

    @Test
    void aRunThatDoesNotFitFailsAlone() {
        StandIn.machine(1, 5 * StandIn.MEGABYTE);
        Executable executable = doubling(open());
        IntStream.range(0, 3).forEach(i -> assertDoubles(executable, 40));
        assertRefused(() -> assertDoubles(executable, 200_000), ErrorCode.TOO_LARGE);
        assertDoubles(executable, 40);
        // Each fits only if the blocks of the one before are given back.
        IntStream.of(20_000, 50_000, 110_000, 40).forEach(size -> assertDoubles(executable, size));
    }

    @Test
    void theLanesGiveTheirMemoryToADriverThatLacksIt() {
        Gpu gpu = open();
        Executable executable = doubling(gpu);
        assertDoubles(executable, 100_000);
        long cached = gpu.usedMemoryBytes();
        // A size that four does not divide needs another kernel.
        StandIn.fail("cuModuleLoadData", StandIn.OUT_OF_MEMORY, 1);
        assertDoubles(executable, 41);
        assertThat(gpu.usedMemoryBytes()).isLessThan(cached);
        StandIn.fail("cuLaunchKernel", StandIn.OUT_OF_MEMORY, StandIn.ALWAYS);
        assertRefused(() -> assertDoubles(executable, 40), ErrorCode.TOO_LARGE);
    }

    @Test
    void aProductIsRoundedBeforeTheSumThatFollowsIt() {
        GpuTrial trial = new GpuTrial(1);
        Value x = trial.input(101);
        Value squares = trial.input(101);
        Tensor values = trial.tensor(DType.FLOAT32, 101);
        float[] rounded = values.floats().clone();
        IntStream.range(0, rounded.length).forEach(i -> rounded[i] *= rounded[i]);
        Executable executable = open().backend("fp32", GpuTrial.CPU)
                .compile(trial.builder.finish(List.of(x.mul(x).sub(squares))));
        assertThat(executable
                        .run(List.of(values, Tensor.of(rounded, 101)), Deadline.NONE)
                        .get(0)
                        .floats())
                .containsOnly(0);
    }

    @Test
    void theBudgetHoldsThoughTheDeviceHasRoom() {
        Gpu gpu = open("PADDOCK_CUDA_MEMORY", "0.001");
        Executable executable = doubling(gpu);
        assertRefused(() -> assertDoubles(executable, 20_000), ErrorCode.TOO_LARGE);
        assertDoubles(executable, 40);
        assertThat(gpu.usedMemoryBytes()).isPositive().isLessThanOrEqualTo(gpu.memoryBytes());
    }

    @Test
    void aRunThatLacksMemoryBesideAnotherMayTryAgain() {
        StandIn.machine(1, 9 * StandIn.MEGABYTE);
        Gpu gpu = open();
        Executable executable = doubling(gpu);
        gpu.withLane(Deadline.NONE, lane -> {
            assertRefused(() -> assertDoubles(executable, 200_000), ErrorCode.OVERLOADED);
            return lane;
        });
    }

    @Test
    void anErrorThatLeavesTheDeviceWholeFailsOneRun() {
        Gpu gpu = open();
        Executable executable = doubling(gpu);
        StandIn.fail("cuLaunchKernel", 701, 1);
        assertRefused(() -> assertDoubles(executable, 40), ErrorCode.INTERNAL);
        assertDoubles(executable, 40);
        assertThat(gpu.problem()).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cuLaunchKernel", "cuStreamSynchronize", "cuMemAlloc_v2", "cuStreamEndCapture", "cuGraphLaunch"})
    void aFatalErrorTakesTheDeviceOutOfService(String call) {
        Gpu gpu = open();
        Executable executable = doubling(gpu);
        StandIn.fail(call, StandIn.ILLEGAL_ADDRESS, 1);
        assertThatThrownBy(() -> IntStream.range(0, 3).forEach(i -> assertDoubles(executable, 40)))
                .isInstanceOf(DeviceLostException.class);
        assertThat(gpu.problem()).contains("cuda:0", "CUDA_ERROR_ILLEGAL_ADDRESS");
        assertThat(gpu.usedMemoryBytes()).isZero();
        assertThatThrownBy(() -> assertDoubles(executable, 40)).isInstanceOf(DeviceLostException.class);
        executable.close();
    }

    @Test
    void threadsShareAModelWhileOthersLoad() {
        Gpu gpu = open();
        Executable shared = doubling(gpu);
        IntStream.range(0, 4)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 40).forEach(i -> {
                            assertDoubles(shared, 40 + i % 7);
                            Executable own = doubling(gpu);
                            assertDoubles(own, 100 * i + 40);
                            own.close();
                        }),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void kernelsAreCompiledOnceUnlessTheirFileIsDamaged(@TempDir Path cache) throws IOException {
        Runnable start = () -> {
            assertDoubles(doubling(open("PADDOCK_CUDA_CACHE", cache.toString())), 40);
            close();
        };
        start.run();
        start.run();
        assertThat(StandIn.calls("nvrtcCompileProgram")).isOne();
        try (Stream<Path> files = Files.list(cache)) {
            Files.writeString(files.findFirst().orElseThrow(), "cut short");
        }
        start.run();
        assertThat(StandIn.calls("nvrtcCompileProgram")).isEqualTo(2);
        assertDoubles(
                doubling(open(
                        "PADDOCK_CUDA_CACHE",
                        Files.createFile(cache.resolve("no folder")).toString())),
                40);
    }

    @Test
    void operatorsWithNoKernelRunOnTheCpuAndAreListed() {
        GpuTrial trial = new GpuTrial(0);
        Value x = trial.input(5, 9).mul(3);
        trial.builder.origin(new Origin("lgamma", 0, 1, ""));
        Value special = x.map(UnaryFn.LGAMMA);
        trial.builder.origin(new Origin("add", 0, 2, ""));
        assertThat(trial.check(open(), "fp32", special.add(x))).containsExactly("lgamma");
        assertThat(StandIn.calls("cuGraphLaunch")).isZero();
    }

    @Test
    void whatLiesBetweenTheUsesOfAnArrayRunsOnTheCpuAsItWasLowered() {
        Builder builder = new Builder(Kernels::evaluate);
        Value x = builder.input(Type.ofRank(DType.FLOAT32, 2));
        Value first = builder.scalar(DType.INT64, 0L);
        Value array = builder.apply(new ArrayOps.Create(DType.FLOAT32)).apply(new ArrayOps.Write(), first, x.mul(2));
        Value product =
                x.apply(new NetworkOps.MatMul(false, false), builder.constant(Tensor.of(new float[] {1, 1}, 2, 1)));
        Value logarithm = product.add(3).map(UnaryFn.LOG);
        Graph graph = builder.finish(
                List.of(array.apply(new ArrayOps.Read(false), first).add(logarithm)));
        try (CpuBackend cpu = new CpuBackend(1, 1 << 24, CpuBackend.Mode.FASTEST)) {
            Tensor got = open().backend("fp32", cpu)
                    .compile(graph)
                    .run(List.of(Tensor.of(new float[] {1, 4}, 1, 2)), Deadline.NONE)
                    .get(0);
            GpuTrial.assertClose(
                    got, Tensor.of(new float[] {2 + (float) Math.log(8), 8 + (float) Math.log(8)}, 1, 2), 1e-6, graph);
        }
    }

    @Test
    void aShapeThatAnInputGivesIsNeverReplayed() {
        Builder builder = new Builder(Kernels::evaluate);
        Value x = builder.input(Type.ofRank(DType.FLOAT32, 1));
        Value start = builder.input(Type.of(DType.INT64, Dim.ONE));
        Value rest = x.apply(new ShapeOps.Slice(List.of(0), List.of(1L)), start.add(1), builder.vector(99));
        Executable executable = open().backend("fp32", GpuTrial.CPU).compile(builder.finish(List.of(rest)));
        for (int from = 0; from < 4; from++) {
            List<Tensor> inputs = List.of(Tensor.of(new float[] {0, 1, 2, 3, 4}, 5), Tensor.of(new long[] {from}, 1));
            assertThat(executable.run(inputs, Deadline.NONE).get(0).getDouble(0))
                    .isEqualTo(from + 1.0);
        }
    }

    @Test
    void aRunStopsAtItsDeadlineAndCanBeTimed() {
        Executable executable = doubling(open());
        List<Tensor> inputs = List.of(Tensor.zeros(DType.FLOAT32, 40));
        assertRefused(() -> executable.run(inputs, Deadline.after(Duration.ZERO)), ErrorCode.DEADLINE_EXCEEDED);
        AtomicInteger steps = new AtomicInteger();
        IntStream.range(0, 3).forEach(i -> assertDoubles(executable, 40));
        executable.run(inputs, Deadline.NONE, (origins, nanos) -> steps.incrementAndGet());
        assertThat(steps).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"outside its allocations", "misaligned"})
    void theStandInCatchesAStrayKernel(String fault) {
        Gpu gpu = open();
        assertThatThrownBy(() -> gpu.withLane(Deadline.NONE, lane -> {
                    Run run = new Run(gpu, lane, Precision.FP32, Deadline.NONE, null);
                    Datum x = run.allocate(Storage.FLOAT, 8);
                    Datum stray = new Datum(Datum.Kind.VARYING, DType.FLOAT32, x.shape)
                            .place(
                                    new BlockPool.Block(x.address() + (fault.equals("misaligned") ? 4 : 16), 0),
                                    Storage.FLOAT);
                    return run.host(Copies.map(run, Formula.COPY, List.of(stray), x));
                }))
                .isInstanceOf(DeviceLostException.class);
        assertThat(StandIn.violations()).contains(fault);
        StandIn.machine(1, 0);
    }
}
