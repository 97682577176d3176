package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.management.ThreadMXBean;
import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CpuBackendTest {
    private final Trial trial = new Trial(7);

    /** A network with every kind of vector kernel in it. */
    private Graph network() {
        Value x = trial.builder.input(Type.ofSizes(DType.FLOAT32, List.of(-1L, 3L, -1L, -1L)));
        Value image = OptimizerTest.layer(trial, OptimizerTest.layer(trial, x, 3, 24), 24, 40)
                .moveAxis(1, -1)
                .tanh();
        for (int size : new int[] {3, 5}) {
            Window window = new Window(List.of(1, size / 2), List.of(1, 1), List.of(2, 2), List.of(2, 2), false);
            image = image.apply(new NetworkOps.Conv(window, 40), trial.constant(40, 1, size, size))
                    .map(UnaryFn.SILU);
        }
        image = image.mul(image.reduce(Reduction.MEAN, 1, 2).sigmoid());
        image = image.apply(new NetworkOps.Pool(NetworkOps.Pooling.MAX, List.of(2, 2), Window.plain(2), false));
        Value tokens = image.merge(1, 3)
                .apply(new ReduceOps.Standardize(2, 1e-5))
                .matmul(trial.constant(40, 64))
                .map(UnaryFn.GELU);
        Value attended = tokens.apply(new NetworkOps.MatMul(false, true), tokens)
                .mul(0.01)
                .apply(new ReduceOps.Softmax(2))
                .matmul(tokens);
        return trial.builder.finish(List.of(attended.reduce(Reduction.MEAN, 1)));
    }

    @Test
    void anAnswerIsTheSameToTheBitAloneOrInABatch() {
        Graph graph = network();
        Tensor batch = trial.tensor(5, 3, 17, 23);
        float[] together =
                Trial.run(Trial.THREE_THREADS, graph, List.of(batch)).get(0).floats();
        for (int row = 0; row < 5; row++) {
            int size = batch.size() / 5;
            Tensor one = Tensor.of(Arrays.copyOfRange(batch.floats(), row * size, (row + 1) * size), 1, 3, 17, 23);
            assertThat(Trial.run(Trial.ONE_THREAD, graph, List.of(one)).get(0).floats())
                    .isEqualTo(Arrays.copyOfRange(together, row * 64, (row + 1) * 64));
        }
    }

    /** A vector that the JIT fails to keep in a register leaves answers right, so only this can see it. */
    @Test
    void aSteadyRunAllocatesAlmostNothing() {
        Trial.ONE_THREAD.warmUp();
        Executable executable = Trial.ONE_THREAD.compile(network());
        List<Tensor> inputs = List.of(trial.tensor(1, 3, 24, 40));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] bytes = new long[1500];
        for (int run = 0; run < bytes.length; run++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            executable.run(inputs, Deadline.NONE);
            bytes[run] = threads.getCurrentThreadAllocatedBytes() - before;
        }
        long[] late = Arrays.stream(bytes).skip(bytes.length - 200).sorted().toArray();
        assertThat(late[late.length / 2]).isLessThan(32 * 1024);
    }

    @Test
    void runsOfDifferentShapesAtOnceDoNotDisturbEachOther() {
        Executable executable = Trial.THREE_THREADS.compile(network());
        List<Tensor> inputs = IntStream.range(0, 6)
                .mapToObj(i -> trial.tensor(1 + i % 2, 3, 10 + i, 20 - i))
                .toList();
        List<float[]> expected = inputs.stream()
                .map(input ->
                        executable.run(List.of(input), Deadline.NONE).get(0).floats())
                .toList();
        ExecutorService callers = Executors.newFixedThreadPool(4);
        try {
            List<CompletableFuture<float[]>> answers = IntStream.range(0, 240)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> executable
                                    .run(List.of(inputs.get(i % 6)), Deadline.NONE)
                                    .get(0)
                                    .floats(),
                            callers))
                    .toList();
            for (int i = 0; i < answers.size(); i++) {
                assertThat(answers.get(i).join()).isEqualTo(expected.get(i % 6));
            }
        } finally {
            callers.shutdown();
        }
    }

    @Test
    void aRunBeyondTheBudgetIsRefusedAndTheNextOneWorks() {
        try (CpuBackend small = new CpuBackend(2, 1 << 20, CpuBackend.Mode.FASTEST)) {
            Value x = trial.builder.input(Type.ofRank(DType.FLOAT32, 1));
            Executable outer =
                    small.compile(trial.builder.finish(List.of(x.unsqueeze(0).mul(x.unsqueeze(1)))));

            assertThatExceptionOfType(PaddockException.class)
                    .isThrownBy(() -> outer.run(List.of(trial.tensor(1000)), Deadline.NONE))
                    .matches(refusal -> refusal.code() == ErrorCode.TOO_LARGE);
            // Each of these needs most of the budget, so the buffers of the one before must give way.
            for (int size : new int[] {280, 310, 335, 100}) {
                assertThat(outer.run(List.of(trial.tensor(size)), Deadline.NONE)
                                .get(0)
                                .shape())
                        .containsExactly(size, size);
            }
        }
    }

    @Test
    void anErrorOnAnyThreadNamesTheOperator() {
        trial.builder.origin(new Origin("elementwise_div", 0, 4, "ratio"));
        Value x = trial.builder.input(Type.ofRank(DType.INT64, 1));
        Executable divide = Trial.THREE_THREADS.compile(
                trial.builder.finish(List.of(x.literal(1).div(x))));
        long[] divisors = LongStream.range(-99_999, 1).toArray();

        assertThatExceptionOfType(PaddockException.class)
                .isThrownBy(() -> divide.run(List.of(Tensor.of(divisors, divisors.length)), Deadline.NONE))
                .withMessageContainingAll("elementwise_div", "ratio", "zero");
    }

    @Test
    void aRunPastItsDeadlineStops() {
        Executable executable = Trial.THREE_THREADS.compile(network());
        assertThatExceptionOfType(PaddockException.class)
                .isThrownBy(() -> executable.run(List.of(trial.tensor(1, 3, 16, 16)), Deadline.after(Duration.ZERO)))
                .matches(refusal -> refusal.code() == ErrorCode.DEADLINE_EXCEEDED);
    }
}
