package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.management.ThreadMXBean;
import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.StepListener;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What the back end holds, and what it says when memory runs out. */
class MemoryTest {
    private final Trial trial = new Trial(3);

    @Test
    void aMatrixThatLayersShareIsPackedOnceForEachOrientation() {
        AtomicInteger reads = new AtomicInteger();
        Tensor matrix = trial.tensor(70, 70);
        Value weights = trial.builder.apply(Constant.lazy(Type.of(matrix), 1, () -> {
            reads.incrementAndGet();
            return matrix;
        }));
        Value x = trial.input(3, 70);
        for (int layer = 0; layer < 6; layer++) {
            x = x.apply(new NetworkOps.MatMul(false, layer == 5), weights)
                    .add(trial.constant(70))
                    .abs();
        }

        Trial.ONE_THREAD.compile(trial.builder.finish(List.of(x)));

        assertThat(reads).hasValue(2);
    }

    /** Each of the wide images would take 25 MB, and a run may have 16. */
    @Test
    void theWideImagesOfAFeaturePyramidAreNeverStored() {
        Value coarse = trial.input(1, 32, 32, 96);
        Value lateral =
                trial.input(1, 256, 256, 4).apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(96, 4, 1, 1));
        Value sum = coarse.apply(
                        new NetworkOps.Resize(NetworkOps.Interpolation.NEAREST, false, false),
                        trial.builder.vector(List.of(256, 256)),
                        coarse.literal(0).broadcast(2))
                .add(lateral.mul(lateral.reduce(Reduction.MEAN, 1, 2)));
        Window padded = new Window(List.of(1, 1), List.of(1, 1), List.of(1, 1), List.of(1, 1), false);
        Graph graph =
                trial.builder.finish(List.of(sum.apply(new NetworkOps.Conv(padded, 1), trial.constant(16, 96, 3, 3))));

        try (CpuBackend small = new CpuBackend(2, 16 << 20, CpuBackend.Mode.FASTEST)) {
            List<Tensor> inputs = List.of(trial.tensor(1, 32, 32, 96), trial.tensor(1, 256, 256, 4));
            assertThat(Trial.run(small, graph, inputs).get(0).shape()).containsExactly(1, 256, 256, 16);
        }
    }

    /** As in the pyramid of a segmentation network. */
    @Test
    void aWideDilationTakesNoRoomForTheRowsBetweenItsTaps() {
        Window window = new Window(List.of(1, 1), List.of(200, 200), List.of(200, 200), List.of(200, 200), false);
        Op conv = new NetworkOps.Conv(window, 64);
        Executable executable = Trial.ONE_THREAD.compile(
                trial.builder.finish(List.of(trial.input(1, 2, 8, 64).apply(conv, trial.constant(64, 1, 3, 3)))));
        Trial.ONE_THREAD.warmUp();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        executable.run(List.of(trial.tensor(1, 2, 8, 64)), Deadline.NONE);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(4 << 20);
        Trial tall = new Trial(4);
        tall.check(tall.input(2, 410, 3, 64).apply(conv, tall.constant(64, 1, 3, 3)));
    }

    /** A nested run stands for one that the scheduler starts while another is paused. */
    @Test
    void modelsThatInterruptEachOtherEachKeepTheirBuffers() {
        Executable small = Trial.ONE_THREAD.compile(
                trial.builder.finish(List.of(trial.input(100).abs())));
        Trial other = new Trial(4);
        Value wide = other.input(1000).broadcast(1000, 1000);
        Executable large = Trial.ONE_THREAD.compile(other.builder.finish(List.of(wide.slice(0, 0, 1, 1))));
        Runnable runSmall = () -> small.run(List.of(trial.tensor(100)), Deadline.NONE);
        Runnable runLarge = () -> large.run(List.of(other.tensor(1000)), Deadline.NONE);
        Runnable turns = () -> {
            small.run(List.of(trial.tensor(100)), Deadline.NONE, (origins, nanos) -> runLarge.run());
            runLarge.run();
            large.run(List.of(other.tensor(1000)), Deadline.NONE, (origins, nanos) -> runSmall.run());
        };
        Trial.ONE_THREAD.warmUp();
        turns.run();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        turns.run();
        turns.run();

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1000 * 1000 * Float.BYTES);
    }

    @Test
    void aRunThatExhaustsTheHeapIsWorthRetryingOnlyIfItHadCompany() {
        Executable executable =
                Trial.PLAIN.compile(trial.builder.finish(List.of(trial.input(4).abs())));
        List<Tensor> inputs = List.of(trial.tensor(4));
        StepListener exhaust = (origins, nanos) -> {
            throw new OutOfMemoryError();
        };

        assertThatExceptionOfType(PaddockException.class)
                .isThrownBy(() -> executable.run(inputs, Deadline.NONE, exhaust))
                .matches(refusal -> refusal.code() == ErrorCode.TOO_LARGE);
        assertThatExceptionOfType(PaddockException.class)
                .isThrownBy(() -> executable.run(
                        inputs, Deadline.NONE, (origins, nanos) -> executable.run(inputs, Deadline.NONE, exhaust)))
                .matches(refusal -> refusal.code() == ErrorCode.OVERLOADED);
    }

    @Test
    void idleBuffersGiveWayToWhateverElseNeedsTheHeap() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java,
                        "-Xmx128m",
                        "-XX:+UseG1GC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SmallHeap.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output).contains("before 3000.0", "after 3000.0");
    }

    /** Runs, fills most of the heap, and runs again. Its JVM also lacks the Vector API. */
    static final class SmallHeap {
        private SmallHeap() {}

        public static void main(String[] arguments) {
            Builder builder = new Builder(Kernels::evaluate);
            Value x = builder.input(Type.ofSizes(DType.FLOAT32, List.of(3000L))).add(1);
            Value total = x.broadcast(3000, 3000).slice(0, 0, 1, 1).reduce(Reduction.SUM, 0, 1);
            List<Tensor> zeros = List.of(Tensor.zeros(DType.FLOAT32, 3000));
            try (CpuBackend backend = new CpuBackend(1, 64 << 20, CpuBackend.Mode.FASTEST)) {
                Executable executable = backend.compile(builder.finish(List.of(total)));
                System.out.println(
                        "before " + executable.run(zeros, Deadline.NONE).get(0).getDouble(0));
                System.out.println(new byte[400][250_000].length);
                System.out.println(
                        "after " + executable.run(zeros, Deadline.NONE).get(0).getDouble(0));
            }
        }
    }
}
