package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.Builder;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Interpolation;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;

/** Vector kernels equal plain ones on random shapes, ragged edges included. */
@PropertyDefaults(tries = 150, shrinking = ShrinkingMode.OFF)
class VectorKernelsTest {
    private static final int[] CHANNELS = {1, 2, 3, 5, 8, 15, 16, 17, 24, 32, 40, 48, 64, 72, 100};

    private static Window window(Trial trial, int rank, int mostDilation) {
        return new Window(
                trial.several(rank, 1, trial.oneOf(1, 2, 3)),
                trial.several(rank, 1, trial.oneOf(1, 1, mostDilation)),
                trial.several(rank, 0, 3),
                trial.several(rank, 0, 3),
                trial.random.nextInt(6) == 0);
    }

    /** An image in which the window fits, however it is padded. */
    private static int[] image(Trial trial, Window window, List<Integer> kernel, int channels) {
        int[] shape = new int[window.rank() + 2];
        shape[0] = trial.between(1, 3);
        for (int axis = 0; axis < window.rank(); axis++) {
            int least = (int) Math.max(
                    1,
                    window.span(axis, kernel.get(axis))
                            - window.before().get(axis)
                            - window.after().get(axis));
            shape[axis + 1] = least + trial.between(0, window.rank() == 3 ? 3 : 18);
        }
        shape[shape.length - 1] = channels;
        return shape;
    }

    private static int[] filter(int first, int second, List<Integer> kernel) {
        return IntStream.concat(IntStream.of(first, second), kernel.stream().mapToInt(Integer::intValue))
                .toArray();
    }

    @Property(seed = "1")
    void convolution(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int rank = trial.oneOf(1, 2, 2, 2, 3);
        int groups = trial.oneOf(1, 1, 1, 2, 6);
        int in = groups == 1 ? trial.oneOf(CHANNELS) : trial.oneOf(1, 3, 16);
        int out = groups == 1 ? trial.oneOf(CHANNELS) : trial.oneOf(2, 4, 9, 20);
        boolean pointwise = trial.random.nextInt(4) == 0;
        Window window = pointwise ? Window.plain(rank) : window(trial, rank, 2);
        List<Integer> kernel = trial.several(rank, 1, pointwise ? 1 : 3);
        int[] weights = filter(out * groups, in, kernel);
        Value x = trial.input(image(trial, window, kernel, in * groups));
        Value y = x.apply(
                new NetworkOps.Conv(window, groups),
                trial.random.nextInt(8) == 0 ? trial.input(weights) : trial.constant(weights));
        trial.check(trial.steps(y, 3));
    }

    @Property(seed = "21", tries = 40)
    void convolutionInManyNarrowGroups(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int rank = trial.oneOf(1, 2, 2, 3);
        int in = trial.oneOf(4, 8, 16, 32);
        int groups = trial.oneOf(128, 256, 288) / in;
        Window window = window(trial, rank, 2);
        List<Integer> kernel = trial.several(rank, 1, rank == 3 ? 2 : 3);
        Value x = trial.input(image(trial, window, kernel, in * groups));
        Value weights = trial.constant(filter(groups * trial.oneOf(in, in, 20), in, kernel));
        trial.check(trial.steps(x.apply(new NetworkOps.Conv(window, groups), weights), 2));
    }

    @Property(seed = "24", tries = 80)
    void convolutionInGroupsOfAFewChannels(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int group = trial.oneOf(2, 3, 4, 8);
        int groups = trial.oneOf(2, 4, 5, 9, 33);
        Window window = window(trial, 2, 3);
        List<Integer> kernel = List.of(trial.between(1, 3), trial.oneOf(1, 2, 3, 3, 5));
        Value x = trial.input(image(trial, window, kernel, group * groups));
        Value weights = trial.constant(filter(group * groups, group, kernel));
        trial.check(trial.steps(x.apply(new NetworkOps.Conv(window, groups), weights), 2));
    }

    @Property(seed = "2", tries = 100)
    void convolutionByWinograd(@ForAll long seed) {
        Trial trial = new Trial(seed);
        List<Integer> kernel = List.of(trial.oneOf(3, 3, 3, 2, 5, 9), trial.oneOf(3, 3, 3, 5, 7));
        int in = kernel.equals(List.of(3, 3)) ? trial.oneOf(16, 17, 24, 64, 100) : trial.oneOf(16, 17, 40);
        Window window = new Window(
                List.of(1, 1),
                trial.several(2, 1, trial.oneOf(1, 3)),
                trial.several(2, 0, 4),
                trial.several(2, 0, 4),
                false);
        Value x = trial.input(image(trial, window, kernel, in));
        Value y = x.apply(
                new NetworkOps.Conv(window, 1), trial.constant(filter(trial.oneOf(16, 20, 48, 90), in, kernel)));
        // As in a trained network, outputs are about 1. Steps would turn the rounding of larger ones into a large
        // share.
        trial.check(trial.steps(y.mul(3 / Math.sqrt(in * kernel.get(0) * kernel.get(1))), 3));
    }

    @Property(seed = "3", tries = 6)
    void convolutionWithWeightsBeyondTheCache(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int in = trial.between(120, 140);
        Window window = new Window(List.of(2, 2), List.of(1, 1), List.of(1, 1), List.of(1, 1), false);
        Value x = trial.input(1, trial.between(5, 40), trial.between(5, 40), in);
        trial.check(trial.steps(
                x.apply(new NetworkOps.Conv(window, 1), trial.constant(trial.between(130, 150), in, 3, 3)), 2));
    }

    @Property(seed = "4")
    void depthwiseConvolution(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int channels = trial.oneOf(CHANNELS);
        Window window = window(trial, 2, 3);
        List<Integer> kernel = List.of(trial.between(1, 5), trial.oneOf(1, 2, 3, 3, 5, 5, 7));
        Value x = trial.input(image(trial, window, kernel, channels));
        trial.check(trial.steps(
                x.apply(new NetworkOps.Conv(window, channels), trial.constant(filter(channels, 1, kernel))), 3));
    }

    @Property(seed = "13", tries = 12)
    void depthwiseConvolutionOfAWideImage(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int channels = trial.oneOf(7, 100, 240);
        Value x = trial.input(trial.between(1, 2), 13, 24_000 / channels + trial.between(0, 200), channels);
        trial.check(trial.steps(
                x.apply(new NetworkOps.Conv(window(trial, 2, 3), channels), trial.constant(channels, 1, 5, 5)), 3));
    }

    @Property(seed = "5")
    void transposedConvolution(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int in = trial.oneOf(CHANNELS);
        int groups = in % 2 == 0 ? trial.oneOf(1, 1, 2, in) : 1;
        List<Integer> kernel = trial.several(2, 1, 4);
        boolean tiling = trial.random.nextInt(3) == 0;
        Window window = tiling
                ? new Window(kernel, List.of(1, 1), List.of(0, 0), List.of(0, 0), false)
                : new Window(
                        trial.several(2, 1, 3),
                        trial.several(2, 1, 2),
                        trial.several(2, 0, 1),
                        trial.several(2, 0, 1),
                        false);
        Op conv = new NetworkOps.ConvTranspose(window, groups, trial.several(2, 0, tiling ? 0 : 1));
        Value x = trial.input(trial.between(1, 2), trial.between(3, 9), trial.between(3, 12), in);
        trial.check(trial.steps(
                x.apply(
                        conv,
                        trial.constant(filter(in, groups == 1 ? trial.oneOf(CHANNELS) : trial.between(1, 3), kernel))),
                3));
    }

    @Property(seed = "10")
    void convolutionOfAChannelsFirstPicture(@ForAll long seed) {
        Trial trial = new Trial(seed);
        Window window = window(trial, 2, 2);
        List<Integer> kernel = trial.several(2, 1, 7);
        int[] last = image(trial, window, kernel, trial.between(1, 4));
        Value x = trial.input(last[0], last[3], last[1], last[2]).moveAxis(1, -1);
        trial.check(trial.steps(
                x.apply(new NetworkOps.Conv(window, 1), trial.constant(filter(trial.oneOf(CHANNELS), last[3], kernel))),
                3));
    }

    /** Images large enough to pass from kernel to kernel a row at a time. */
    @Property(seed = "11", tries = 30)
    void runsOfConvolutionsOnLargeImages(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int channels = 3;
        Value x = trial.input(trial.between(1, 2), channels, trial.between(150, 200), trial.between(60, 70))
                .moveAxis(1, -1);
        for (int layer = 0; layer < 5; layer++) {
            int out = trial.oneOf(1, 12, 16, 24);
            int size = trial.oneOf(3, 5);
            Window window = new Window(
                    trial.several(2, 1, trial.oneOf(1, 1, 2)), List.of(1, 1), List.of(1, 2), List.of(2, 1), false);
            Window doubling = new Window(List.of(2, 2), List.of(1, 1), List.of(0, 0), List.of(0, 0), false);
            x = switch (layer == 0 ? 0 : trial.between(0, layer < 4 ? 4 : 8)) {
                case 0 -> x.apply(new NetworkOps.Conv(window, 1), trial.constant(out, channels, 2, 3));
                case 1, 2 -> x.apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(out, channels, 1, 1));
                case 3, 4 -> x.apply(new NetworkOps.Conv(window, channels), trial.constant(channels, 1, size, size));
                default ->
                    x.apply(
                            new NetworkOps.ConvTranspose(doubling, 1, List.of(0, 0)),
                            trial.constant(channels, out, 2, 2));
            };
            channels = x.dim(-1);
            x = trial.steps(x.mul(0.3), 2);
        }
        trial.check(x);
    }

    /** As in a feature pyramid: several streams meet in a sum or a concatenation, which a 3×3 convolution reads. */
    @Property(seed = "22", tries = 24)
    void pyramidsOfLargeImages(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int batch = trial.between(1, 2);
        int height = trial.oneOf(70, 77, 131);
        int width = trial.between(82, 90);
        int channels = trial.oneOf(17, 24);
        Supplier<Value> level = () -> {
            if (trial.random.nextBoolean()) {
                Value lateral = trial.input(batch, height, width, 3)
                        .apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(channels, 3, 1, 1));
                return trial.random.nextBoolean() ? lateral : lateral.mul(lateral.reduce(Reduction.MEAN, 1, 2));
            }
            Value coarse = trial.input(batch, trial.oneOf(9, 35, 150), trial.oneOf(11, 41), channels);
            Interpolation kind = trial.random.nextBoolean() ? Interpolation.NEAREST : Interpolation.LINEAR;
            return (trial.random.nextBoolean() ? coarse : convolved(trial, coarse, channels, channels))
                    .apply(
                            new NetworkOps.Resize(kind, false, trial.random.nextBoolean()),
                            trial.builder.vector(List.of(height, width)),
                            coarse.literal(0).broadcast(2));
        };
        boolean joined = trial.random.nextBoolean();
        Value merged = joined
                ? trial.builder.concat(List.of(level.get(), level.get().add(level.get()), level.get()), 3)
                : level.get().mul(trial.constant(channels)).add(level.get());
        Value x = convolved(trial, merged, joined ? 3 * channels : channels, 20);
        trial.check(trial.steps(trial.random.nextBoolean() ? x : convolved(trial, x.abs(), 20, 16), 2));
    }

    private static Value convolved(Trial trial, Value image, int in, int out) {
        Window window = new Window(List.of(1, 1), List.of(1, 1), List.of(1, 1), List.of(1, 1), false);
        return image.apply(new NetworkOps.Conv(window, 1), trial.constant(out, in, 3, 3))
                .mul(1 / Math.sqrt(in));
    }

    @Property(seed = "23", tries = 20)
    void concatenationsThatAConvolutionReads(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int height = trial.oneOf(0, 1, 40, 40);
        int width = trial.between(30, 40);
        int[] widths = IntStream.range(0, trial.between(2, 4))
                .map(i -> trial.oneOf(3, 16, 17, 40, 130, 130))
                .toArray();
        List<Value> parts = IntStream.of(widths)
                .mapToObj(channels -> trial.input(2, height, width, 5)
                        .apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(channels, 5, 1, 1)))
                .toList();
        Value weights = trial.constant(9, IntStream.of(widths).sum(), 1, 1);
        trial.check(trial.builder.concat(parts, 3).apply(new NetworkOps.Conv(Window.plain(2), 1), weights));
    }

    @Property(seed = "12")
    void productsOfTheHeadsOfAttention(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int batch = trial.between(1, 2);
        int heads = trial.between(1, 3);
        int size = trial.oneOf(1, 15, 32, 70);
        int tokens = trial.oneOf(1, 9, 40, 90, 600);
        Value queries = trial.input(batch, trial.oneOf(1, 7, 90), heads, size).moveAxis(1, 2);
        Value keys = trial.input(batch, tokens, trial.oneOf(1, heads), size).moveAxis(1, 2);
        Value scores = trial.steps(queries.apply(new NetworkOps.MatMul(false, true), keys), 2);
        Value attended = scores.matmul(trial.input(tokens, 1, heads, size).moveAxis(0, 2));
        trial.check(trial.steps(attended.moveAxis(2, trial.between(0, 1)), 2));
    }

    @Property(seed = "6")
    void matrixProduct(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int rows = trial.oneOf(1, 2, 3, 5, 7, 13, 49, 110, 203);
        int depth = trial.oneOf(0, 1, 3, 16, 70, 300, 1100);
        int width = trial.oneOf(1, 7, 16, 17, 33, 64, 65, 130, 200);
        NetworkOps.MatMul product = new NetworkOps.MatMul(trial.random.nextInt(4) == 0, trial.random.nextBoolean());
        int[] batch = trial.several(trial.between(0, 2), 1, 2).stream()
                .mapToInt(Integer::intValue)
                .toArray();
        int[] left = matrices(trial.narrowed(batch), rows, depth, product.transposeA());
        int[] right = matrices(trial.narrowed(batch), depth, width, product.transposeB());
        trial.check(trial.steps(
                trial.input(left)
                        .apply(product, trial.random.nextBoolean() ? trial.constant(right) : trial.input(right)),
                3));
    }

    private static int[] matrices(int[] batch, int rows, int columns, boolean transposed) {
        return IntStream.concat(
                        Arrays.stream(batch), transposed ? IntStream.of(columns, rows) : IntStream.of(rows, columns))
                .toArray();
    }

    @Property(seed = "7")
    void poolingAndResizing(@ForAll long seed) {
        Trial trial = new Trial(seed);
        Pooling pooling = Pooling.values()[trial.between(0, 2)];
        List<Integer> kernel = trial.several(2, 2, 4);
        Window window = new Window(
                trial.several(2, 1, 2), List.of(1, 1), trial.several(2, 0, 1), trial.several(2, 0, 1), false);
        Value x = trial.input(image(trial, window, kernel, trial.oneOf(CHANNELS)));
        Value sizes = trial.builder.vector(trial.several(2, 1, 25));
        Op resize = new NetworkOps.Resize(
                trial.random.nextBoolean() ? Interpolation.NEAREST : Interpolation.LINEAR,
                trial.random.nextBoolean(),
                false);
        trial.check(
                trial.steps(x.apply(new NetworkOps.Pool(pooling, kernel, window, false)), 2),
                trial.steps(x.apply(new NetworkOps.AdaptivePool(pooling), sizes), 2),
                trial.steps(x.apply(resize, sizes, x.literal(0).broadcast(2)), 2));
    }

    @Property(seed = "8")
    void reductions(@ForAll long seed) {
        Trial trial = new Trial(seed);
        Value x = trial.input(
                trial.between(1, 3), trial.oneOf(1, 4, 33, 64), trial.oneOf(1, 5, 16, 40), trial.oneOf(CHANNELS));
        int first = trial.between(0, 3);
        Reduction reduction =
                List.of(Reduction.SUM, Reduction.MEAN, Reduction.MAX).get(trial.between(0, 2));
        trial.check(
                x.add(2)
                        .reduce(
                                reduction,
                                IntStream.rangeClosed(first, trial.between(first, 3))
                                        .toArray()),
                trial.steps(x.mul(9).apply(new ReduceOps.Softmax(trial.between(0, 3))), 2),
                trial.steps(x.apply(new ReduceOps.Standardize(trial.between(1, 3), 1e-2)), 2));
    }

    @Property(seed = "9", tries = 300)
    void elementwiseChains(@ForAll long seed) {
        Trial trial = new Trial(seed);
        Value x = trial.input(
                trial.between(1, 3), trial.oneOf(1, 7, 60), trial.oneOf(1, 5), trial.oneOf(1, 3, 16, 24, 300, 1100));
        Value middle = trial.steps(x, 4);
        trial.check(trial.steps(middle, 6), trial.random.nextBoolean() ? middle : x);
    }

    @Example
    void stepsMayBroadcastTheOutputOfTheirHead() {

        for (int i = 0; i < 4; i++) {
            Trial trial = new Trial(i);
            trial.check(trial.input(1, 20)
                    .matmul(trial.constant(20, 18))
                    .add(trial.input(5, 18))
                    .tanh());
        }
    }

    @Example
    void everyFunctionHoldsOverItsWholeRange() {
        List<Float> values = new ArrayList<>(List.of(
                0f, Float.NaN, Float.POSITIVE_INFINITY, 0.5f, 1.5f, 2.5f, 88.6f, 95f, 8388609f, Float.MAX_VALUE));
        for (float x = 1e-20f; x < 1e20f; x *= 1.07f) {
            values.add(x);
        }
        Tensor x = Tensor.zeros(DType.FLOAT32, 2 * values.size());
        for (int i = 0; i < x.size(); i++) {
            x.floats()[i] = values.get(i / 2) * (i % 2 == 0 ? 1 : -1);
        }
        for (UnaryFn fn : UnaryFn.values()) {
            if (!Chain.supports(new ElementOps.Unary(fn))) {
                continue;
            }
            Builder builder = new Builder(Kernels::evaluate);
            Graph graph = builder.finish(List.of(builder.input(Type.of(x)).map(fn)));
            float[] expected =
                    Trial.run(Trial.REFERENCE, graph, List.of(x)).get(0).floats();
            float[] got = Trial.run(Trial.ONE_THREAD, graph, List.of(x)).get(0).floats();
            for (int i = 0; i < got.length; i++) {
                float input = x.floats()[i];
                // GELU is a difference, so its error is relative to its input. Minus infinity times zero has no one
                // answer.
                double allowed = 1e-5 * Math.abs(expected[i])
                        + (fn == UnaryFn.GELU ? 2e-6 * Math.min(Math.abs(input), 1) : 1e-35);
                boolean open = input == Float.NEGATIVE_INFINITY && fn == UnaryFn.GELU;
                assertThat(open || Float.compare(got[i], expected[i]) == 0 || Math.abs(got[i] - expected[i]) <= allowed)
                        .as("%s(%s) is %s, not %s", fn, input, got[i], expected[i])
                        .isTrue();
            }
        }
    }
}
