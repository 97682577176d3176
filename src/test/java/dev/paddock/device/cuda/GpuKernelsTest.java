package dev.paddock.device.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Builder;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each GPU kernel and library call, against the plain kernels. */
@ExtendWith(StandIn.class)
class GpuKernelsTest {
    private static final float[] ODD_FLOATS = {
        0,
        -0f,
        0.5f,
        -0.5f,
        1,
        -1,
        1.5f,
        2.5f,
        -2.5f,
        3,
        -7.25f,
        30,
        3e9f,
        -1e19f,
        Float.POSITIVE_INFINITY,
        Float.NEGATIVE_INFINITY,
        Float.NaN
    };
    private static final long[] ODD_INTEGERS = {
        1, -1, 2, -3, 7, 127, -128, 255, Integer.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE + 1, 0
    };
    private static final Origin ANYWHERE = new Origin("test", 0, 0, "");

    private Gpus gpus;
    private Gpu gpu;

    @BeforeEach
    void open() {
        gpus = Gpus.discover(GpuOptions.of(StandIn.environment()));
        assertThat(gpus.all()).as(gpus.whyNone()).hasSize(1);
        gpu = gpus.all().get(0);
    }

    @AfterEach
    void close() {
        if (gpus != null) {
            gpus.close();
        }
    }

    private static void trials(int count, Consumer<GpuTrial> body) {
        IntStream.range(0, count).mapToObj(GpuTrial::new).forEach(body);
    }

    private static Tensor odd(DType dtype) {
        if (dtype.isFloat()) {
            return Tensor.of(ODD_FLOATS, ODD_FLOATS.length);
        }
        Tensor tensor = Tensor.zeros(dtype, ODD_INTEGERS.length);
        IntStream.range(0, tensor.size()).forEach(i -> tensor.setLong(i, ODD_INTEGERS[i]));
        return tensor;
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT32", "INT64", "INT8", "BOOL"})
    void everyElementFunctionMeetsEveryOddValue(DType dtype) {
        GpuTrial trial = new GpuTrial(0);
        Tensor values = odd(dtype);
        Value x = trial.input(values.reshape(values.size(), 1));
        Value y = trial.input(Tensor.wrap(dtype, values.array(), dtype.isFloat() ? values.size() : values.size() - 1));
        List<Value> outputs = new ArrayList<>();
        Stream.concat(
                        Stream.of(UnaryFn.values()).map(ElementOps.Unary::new),
                        Stream.of(BinaryFn.values()).map(ElementOps.Binary::new))
                .filter(op -> Formula.of(op, dtype, ANYWHERE) != null && takes(op, x))
                .forEach(op -> outputs.add(op instanceof ElementOps.Unary ? x.apply(op) : x.apply(op, y)));
        assertThat(outputs).hasSizeGreaterThan(10);
        Stream.of(Storage.values()).forEach(storage -> outputs.add(x.cast(storage.dtype)));
        outputs.add(trial.input(DType.BOOL, 3, 1, 1).apply(new ElementOps.Select(), x, y));
        trial.check(gpu, outputs.toArray(Value[]::new));
    }

    private static boolean takes(Op op, Value x) {
        try {
            return !op.infer(List.of(x.type(), x.type())).isEmpty();
        } catch (OperandException refusal) {
            return false;
        }
    }

    @Test
    void chainsBroadcastTheirOperands() {
        trials(20, trial -> {
            int[] shape = trial.random
                    .ints(trial.between(1, 4), 0, 4)
                    .map(i -> new int[] {1, 3, 4, 8}[i])
                    .toArray();
            Supplier<int[]> narrow = () -> Arrays.stream(shape)
                    .skip(trial.between(0, shape.length))
                    .map(size -> trial.between(0, 2) == 0 ? 1 : size)
                    .toArray();
            Value sum =
                    trial.input(narrow.get()).mul(trial.constant(narrow.get())).add(trial.input(shape));
            trial.check(gpu, sum.tanh().sub(sum));
        });
    }

    @Test
    void copiesRearrange() {
        trials(16, trial -> {
            DType dtype = List.of(DType.FLOAT32, DType.INT64).get(trial.between(0, 1));
            int[] shape = {trial.between(1, 3), trial.between(2, 5), 4 * trial.between(1, 3)};
            Value x = trial.input(dtype, shape);
            Builder b = trial.builder;
            List<Integer> order = new ArrayList<>(List.of(0, 1, 2));
            Collections.shuffle(order, new Random(trial.random.nextLong()));
            int axis = trial.between(0, 2);
            ShapeOps.Slice slice = new ShapeOps.Slice(
                    List.of(axis),
                    List.of(List.of(1L, 1L, 2L, -1L, -3L, Long.MAX_VALUE).get(trial.between(0, 5))));
            Value starts = b.vector(slice.steps().get(0) > 0 ? trial.between(0, 2) : -1);
            Value ends = b.vector(slice.steps().get(0) > 0 ? trial.between(1, 9) : -99);
            int[] other = shape.clone();
            other[axis] = trial.between(0, 4);
            trial.check(
                    gpu,
                    x.apply(new ShapeOps.Transpose(order)),
                    x.apply(slice, starts, ends),
                    x.apply(new ShapeOps.SliceUpdate(slice), starts, ends, trial.input(dtype, 1)),
                    x.apply(new ShapeOps.Concat(axis), trial.input(dtype, other), x),
                    x.apply(
                            new ShapeOps.Pad(),
                            b.vector(trial.shape(3, 0, 2)),
                            b.vector(trial.shape(3, 0, 2)),
                            trial.input(dtype)),
                    x.apply(new ShapeOps.Broadcast(), b.vector(2, 1, 1, 1)),
                    x.sizes(2, 3).mul(30).apply(new ShapeOps.Iota()),
                    trial.input(dtype, 2, 6, 3).apply(new IndexOps.Gather(1), trial.input(DType.INT32, 2, 3)));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT32", "INT32", "BOOL"})
    void reductionsTakeAnyAxes(DType dtype) {
        trials(8, trial -> {
            int[] shape = trial.shape(3, 1, 5);
            int axis = trial.between(0, 2);
            shape[axis] = List.of(1, 17, 300, 2100).get(trial.between(0, 3));
            Value x = trial.input(dtype, shape);
            List<Integer> axes = IntStream.range(0, 3)
                    .filter(i -> i == axis || trial.between(0, 2) == 0)
                    .boxed()
                    .toList();
            List<Value> outputs = new ArrayList<>();
            Stream.of(ReduceOps.Reduction.values())
                    .forEach(kind ->
                            outputs.add((dtype.isFloat() ? x.abs() : x).apply(new ReduceOps.Reduce(kind, axes))));
            outputs.add(x.apply(new ReduceOps.Reduce(ReduceOps.Reduction.MAX, List.of(0, 2))));
            outputs.add(x.apply(new ReduceOps.ArgExtreme(axis, trial.random.nextBoolean())));
            for (ReduceOps.Running running : List.of(ReduceOps.Running.SUM, ReduceOps.Running.PROD)) {
                outputs.add(x.apply(
                        new ReduceOps.Scan(running, axis, trial.random.nextBoolean(), trial.random.nextBoolean())));
            }
            if (dtype.isFloat()) {
                outputs.add(x.mul(20).apply(new ReduceOps.Softmax(axis)));
                outputs.add(x.apply(new ReduceOps.Standardize(axis, 1e-5))
                        .mul(trial.constant(shape[2]))
                        .add(0.5));
            }
            trial.check(gpu, outputs.toArray(Value[]::new));
        });
    }

    @Test
    void linesTreatNanAndLargeMeansAsTheCpuDoes() {
        float nan = Float.NaN;
        float low = Float.NEGATIVE_INFINITY;
        GpuTrial trial = new GpuTrial(0);
        Value x = trial.input(
                Tensor.of(new float[] {nan, 1, 1, nan, nan, nan, nan, low, low, low, 2, -low, low, 0, 1}, 5, 3));
        Tensor far = trial.tensor(DType.FLOAT32, 2, 500);
        IntStream.range(0, far.size()).forEach(i -> far.floats()[i] += 30_000);
        trial.check(
                gpu,
                x.apply(new ReduceOps.ArgExtreme(1, true)),
                x.apply(new ReduceOps.ArgExtreme(1, false)),
                x.apply(new ReduceOps.Reduce(ReduceOps.Reduction.MAX, List.of(1))),
                x.apply(new ReduceOps.Softmax(1)),
                trial.input(far).apply(new ReduceOps.Standardize(1, 1e-5)));
    }

    private static int[] image(GpuTrial trial, int rank, int channels) {
        int[] shape = trial.shape(rank + 2, 5, rank == 3 ? 5 : 9);
        shape[0] = trial.between(1, 2);
        shape[rank + 1] = channels;
        return shape;
    }

    private static Window window(GpuTrial trial, int rank, int mostDilation) {
        List<Integer> before = trial.several(rank, 0, 1);
        return new Window(
                trial.several(rank, 1, 2),
                trial.several(rank, 1, trial.random.nextBoolean() ? 1 : mostDilation),
                before,
                trial.random.nextBoolean() ? before : trial.several(rank, 0, 2),
                trial.between(0, 5) == 0);
    }

    @Test
    void imagesArePooledAndResized() {
        trials(24, trial -> {
            int rank = trial.between(1, 3);
            Value x = trial.input(image(trial, rank, trial.between(1, 5)));
            Pooling pooling = Pooling.values()[trial.between(0, 3)];
            Value sizes = trial.builder.vector(trial.shape(rank, 1, 11));
            NetworkOps.Resize resize = new NetworkOps.Resize(
                    NetworkOps.Interpolation.values()[trial.between(0, 2)],
                    trial.random.nextBoolean(),
                    trial.random.nextBoolean());
            Value noScales = trial.builder.constant(Tensor.zeros(DType.FLOAT32, rank));
            trial.check(
                    gpu,
                    x.apply(new NetworkOps.Pool(
                            pooling, trial.several(rank, 2, 3), window(trial, rank, 1), trial.random.nextBoolean())),
                    x.apply(new NetworkOps.AdaptivePool(pooling), sizes).tanh(),
                    x.apply(resize, sizes, noScales),
                    x.apply(resize, x.sizes(1, rank + 1), noScales));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"fp32", "tf32", "fp16"})
    void convolutionsOfEveryForm(String precision) {
        trials(precision.equals("fp32") ? 70 : 20, trial -> {
            int rank = List.of(1, 2, 2, 2, 3).get(trial.between(0, 4));
            int groups = List.of(1, 1, 3).get(trial.between(0, 2));
            int inputs = trial.between(1, 2);
            int outputs = trial.between(1, 2);
            boolean transposed = trial.between(0, 3) == 0;
            int[] filter = trial.shape(rank + 2, 1, 3);
            filter[0] = groups * (transposed ? inputs : outputs);
            filter[1] = transposed ? outputs : inputs;
            Window window = window(trial, rank, 2);
            Op op = transposed
                    ? new NetworkOps.ConvTranspose(window, groups, trial.several(rank, 0, 1))
                    : new NetworkOps.Conv(window, groups);
            Value x = trial.input(image(trial, rank, groups * inputs));
            Value y = x.apply(op, trial.between(0, 5) == 0 ? trial.input(filter) : trial.constant(filter));
            y = trial.between(0, 4) == 0 ? y : y.add(trial.constant(groups * outputs));
            y = switch (trial.between(0, 3)) {
                case 0 -> y.map(UnaryFn.RELU);
                case 1 -> y.add(x.apply(op, trial.constant(filter))).map(UnaryFn.RELU);
                case 2 -> y.map(UnaryFn.HARDSWISH);
                default -> y;
            };
            assertThat(trial.check(gpu, precision, y)).isEmpty();
        });
        assertThat(List.of(
                        "cudnnConvolutionBiasActivationForward",
                        "cudnnConvolutionForward",
                        "cudnnConvolutionBackwardData"))
                .allMatch(call -> StandIn.calls(call) > 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cudnnConvolutionBiasActivationForward", "cudnnGetConvolutionForwardWorkspaceSize"})
    void aConvolutionThatCudnnDeclinesStillRuns(String call) {
        StandIn.fail(call, 3000, StandIn.ALWAYS);
        GpuTrial trial = new GpuTrial(0);
        Value y = trial.input(2, 5, 5, 4).apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(6, 4, 3, 3));
        trial.check(gpu, y.add(trial.constant(6)).map(UnaryFn.RELU));
        assertThat(StandIn.calls(call)).as("each way is tried once").isBetween(1L, 3L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fp32", "tf32", "fp16"})
    void productsOfEveryForm(String precision) {
        List<List<Integer>> batches = List.of(List.of(), List.of(3), List.of(2, 1), List.of(2, 3));
        trials(30, trial -> {
            int[] sizes = trial.shape(3, 1, 9);
            NetworkOps.MatMul op = new NetworkOps.MatMul(trial.random.nextBoolean(), trial.random.nextBoolean());
            int[] left = matrices(batches.get(trial.between(0, 3)), sizes[0], sizes[1], op.transposeA());
            int[] right = matrices(batches.get(trial.between(0, 3)), sizes[1], sizes[2], op.transposeB());
            Value y = trial.input(left)
                    .apply(op, trial.random.nextBoolean() ? trial.input(right) : trial.constant(right));
            y = switch (trial.between(0, 2)) {
                case 0 -> y.add(trial.constant(sizes[2])).map(UnaryFn.GELU);
                case 1 -> y.mul(trial.input(2, 1, 1, 1, 1));
                default -> y;
            };
            assertThat(trial.check(gpu, precision, y)).isEmpty();
        });
    }

    private static int[] matrices(List<Integer> batch, int rows, int columns, boolean transposed) {
        return Stream.concat(batch.stream(), transposed ? Stream.of(columns, rows) : Stream.of(rows, columns))
                .mapToInt(size -> size)
                .toArray();
    }

    @Test
    void aProductOfMoreBatchesThanAGridHolds() {
        GpuTrial trial = new GpuTrial(0);
        trial.check(
                gpu, trial.input(70_000, 1, 2).apply(new NetworkOps.MatMul(false, false), trial.input(70_000, 2, 1)));
    }

    @Test
    void halvesPassThroughEveryKernel() {
        GpuTrial trial = new GpuTrial(0);
        Builder b = trial.builder;
        Value x = trial.input(2, 6, 6, 4).apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(8, 4, 1, 1));
        trial.check(
                gpu,
                "fp16",
                x.apply(new NetworkOps.Pool(Pooling.MAX, List.of(2, 2), Window.plain(2), false)),
                x.apply(
                        new NetworkOps.Resize(NetworkOps.Interpolation.LINEAR, false, true),
                        b.vector(9, 9),
                        b.constant(Tensor.zeros(DType.FLOAT32, 2))),
                x.mul(x.apply(new ReduceOps.Reduce(ReduceOps.Reduction.MEAN, List.of(1, 2)))),
                x.apply(new ReduceOps.Softmax(3)),
                x.apply(new ReduceOps.Standardize(3, 1e-5)),
                x.apply(new ReduceOps.Scan(ReduceOps.Running.SUM, 1, false, false)),
                x.apply(new IndexOps.Gather(1), trial.input(DType.INT64, 3)),
                x.apply(new ShapeOps.Concat(3), trial.input(2, 6, 6, 1)),
                x.cast(DType.FLOAT64));
    }

    @Test
    void kernelsRefuseAsTheCpuDoesAndSoDoTheirGraphs() {
        GpuTrial trial = new GpuTrial(0);
        Builder b = trial.builder;
        Value index = trial.input(DType.INT64, 1);
        b.origin(new Origin("assert", 0, 1, ""));
        b.applyAll(new ControlOps.Assert("it is 1"), List.of(index.map(BinaryFn.NOT_EQUAL, b.scalar(DType.INT64, 1L))));
        b.origin(new Origin("gather", 0, 2, ""));
        Value row = trial.constant(4, 3).apply(new IndexOps.Gather(0), index);
        b.origin(new Origin("divide", 0, 3, ""));
        Graph graph = b.finish(List.of(row, index.div(index)));
        Executable reference = GpuTrial.CPU.compile(graph);
        Executable executable = gpu.backend("fp32", GpuTrial.CPU).compile(graph);
        for (int round = 0; round < 3; round++) {
            for (long bad : new long[] {1, 4, -5, 0}) {
                List<Tensor> inputs = List.of(Tensor.of(new long[] {bad}, 1));
                Throwable expected =
                        org.assertj.core.api.Assertions.catchThrowable(() -> reference.run(inputs, Deadline.NONE));
                assertThatThrownBy(() -> executable.run(inputs, Deadline.NONE))
                        .hasSameClassAs(expected)
                        .hasMessage(expected.getMessage());
            }
            assertThat(executable
                            .run(List.of(Tensor.of(new long[] {-4}, 1)), Deadline.NONE)
                            .get(1)
                            .getLong(0))
                    .isOne();
        }
        assertThat(StandIn.calls("cuGraphLaunch")).isEqualTo(5);
    }
}
