package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Fused;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Kernels;
import dev.paddock.passes.Passes;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** An optimised graph equals the unoptimised one, and is smaller where it should be. */
class OptimizerTest {
    @Property(seed = "1", tries = 600, shrinking = ShrinkingMode.OFF)
    void randomGraphsKeepTheirAnswers(@ForAll long seed) {
        Trial trial = new Trial(seed);
        List<Value> values = new ArrayList<>(List.of(
                trial.input(trial.between(1, 3), trial.between(1, 5), trial.between(1, 5), trial.between(1, 5))));
        for (int i = trial.between(2, 9); i > 0; i--) {
            values.add(grow(trial, values.get(Math.max(0, values.size() - trial.oneOf(1, 1, 1, 2)))));
        }
        trial.check(values.get(values.size() - 1), values.get(trial.between(0, values.size() - 1)));
    }

    private static Value grow(Trial trial, Value x) {
        int[] shape = trial.shapeOf(x);
        int rank = shape.length;
        int axis = trial.between(0, rank - 1);
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        Collections.shuffle(order, new Random(trial.random.nextLong()));
        return switch (trial.between(0, 15)) {
            case 0, 1, 2 ->
                x.transpose(order.stream().mapToInt(Integer::intValue).toArray());
            case 3 -> trial.steps(x, 2);
            case 4 -> rank > 2 ? x.merge(Math.min(axis, rank - 2), Math.min(axis, rank - 2) + 2) : x.unsqueeze(axis);
            case 5 -> rank > 2 && shape[axis] == 1 ? x.squeeze(axis) : rank < 5 ? x.unsqueeze(axis) : x;
            case 6 -> x.add(3).reduce(Reduction.MEAN, axis, trial.between(0, rank - 1));
            case 7 ->
                trial.builder.concat(List.of(x, trial.random.nextBoolean() ? x.mul(2) : trial.input(shape)), axis);
            case 8 -> x.slice(axis, trial.between(0, shape[axis] - 1), shape[axis], trial.between(1, 2));
            case 9 ->
                x.apply(
                        new ShapeOps.Pad(),
                        trial.builder.vector(trial.several(rank, 0, 1)),
                        trial.builder.vector(trial.several(rank, 0, 1)),
                        x.literal(0.5));
            case 10 -> x.apply(new ReduceOps.Softmax(axis));
            case 11 -> x.gather(axis, trial.builder.vector(trial.several(3, 0, shape[axis] - 1)));
            case 12 -> x.reshape(-1, x.size(axis)).add(x.size(0).cast(DType.FLOAT32));
            case 13 -> x.apply(new NetworkOps.MatMul(false, true), x).add(1);
            case 14 ->
                x.matmul(trial.constant(shape[rank - 1], 4))
                        .mul(trial.constant(4))
                        .sub(trial.constant(1, 4))
                        .add(2);
            default -> rank == 4 ? layer(trial, x, shape[1], 3) : x;
        };
    }

    /** Convolution, batch norm and an activation, in Paddle's layout. */
    static Value layer(Trial trial, Value x, int in, int out) {
        Window padded = new Window(List.of(1, 1), List.of(1, 1), List.of(1, 1), List.of(1, 1), false);
        Value y = x.moveAxis(1, -1)
                .apply(new NetworkOps.Conv(padded, 1), trial.constant(out, in, 3, 3))
                .moveAxis(-1, 1);
        return y.mul(trial.constant(1, out, 1, 1))
                .add(trial.constant(out, 1, 1))
                .map(UnaryFn.HARDSWISH)
                .add(1);
    }

    @Example
    void twoPointwiseConvolutionsBecomeOneOnlyIfThatIsLessWork() {
        for (int middle : new int[] {40, 4}) {
            Trial trial = new Trial(middle);
            Op pointwise = new NetworkOps.Conv(Window.plain(2), 1);
            Value last = trial.input(2, 5, 7, 24)
                    .apply(pointwise, trial.constant(middle, 24, 1, 1))
                    .add(trial.constant(middle))
                    .apply(pointwise, trial.constant(20, middle, 1, 1));

            assertThat(optimized(trial.check(last)).nodes())
                    .filteredOn(node -> node.op().equals(pointwise))
                    .hasSize(middle == 40 ? 1 : 2);
        }
    }

    @Example
    void theMeanOfAPointwiseConvolutionIsTakenOnItsNarrowerSide() {
        for (int channels : new int[] {40, 4}) {
            Trial trial = new Trial(channels);
            Value image = trial.input(2, 5, 7, 12)
                    .apply(new NetworkOps.Conv(Window.plain(2), 1), trial.constant(channels, 12, 1, 1))
                    .add(trial.constant(channels));

            assertThat(optimized(trial.check(image.mul(image.reduce(Reduction.MEAN, 1, 2))))
                            .nodes())
                    .filteredOn(node -> node.op() instanceof ReduceOps.Reduce)
                    .singleElement()
                    .matches(mean -> (mean.input(0).node() == null) == (channels == 40));
        }
    }

    @Example
    void whatALoopRepeatsIsComputedOnceAndOnlyIfItRuns() {
        for (long passes : new long[] {0, 3}) {
            Trial trial = new Trial(passes);
            Builder body = new Builder(Kernels::evaluate);
            Value left = body.input(Type.ofRank(DType.INT64, 0));
            Value total = body.input(Type.ofRank(DType.INT64, 0));
            Value divisor = body.input(Type.ofRank(DType.INT64, 0));
            Value next = left.sub(left.literal(1));
            Op loop = new ControlOps.While(body.finish(List.of(
                    next.literal(0).map(BinaryFn.LESS, next),
                    next,
                    total.add(total.literal(12).div(divisor)),
                    divisor)));
            Tensor given = Tensor.of(new long[] {passes});
            Value count = trial.input(given);
            Value sum = trial.builder
                    .applyAll(loop, List.of(count.literal(0).map(BinaryFn.LESS, count), count, count.literal(5), count))
                    .get(1);

            Graph graph = trial.builder.finish(List.of(sum));

            // With no pass, the divisor is zero.
            assertThat(Trial.run(Trial.ONE_THREAD, graph, List.of(given)).get(0).getLong(0))
                    .isEqualTo(passes == 0 ? 5 : 17);
            Graph entered = ((ControlOps.If) optimized(graph).outputs().get(0).op()).ifTrue();
            assertThat(entered.nodes()).extracting(Node::op).contains(new ElementOps.Binary(BinaryFn.DIV));
        }
    }

    private static Graph optimized(Graph graph) {
        return Passes.optimize(graph, Chain::supports, VectorKernels::isHead);
    }

    @Example
    void aResidualNetworkIsOneNodeForEachConvolutionAndStaysChannelsLast() {
        Trial trial = new Trial(0);
        Value first = layer(trial, trial.builder.input(Type.ofSizes(DType.FLOAT32, List.of(-1L, 3L, -1L, -1L))), 3, 8);
        Value last = layer(trial, layer(trial, first, 8, 8), 8, 8).add(first);

        Graph optimized = optimized(trial.builder.finish(List.of(last)));

        List<Op> ops = optimized.nodes().stream()
                .map(Node::op)
                .filter(op -> !(op instanceof Constant))
                .toList();
        assertThat(ops)
                .extracting(op -> op.getClass().getSimpleName())
                .containsExactly("Fused", "Fused", "Fused", "Transpose");
        assertThat(((Fused) ops.get(1)).steps())
                .as("batch norm is in the weights")
                .hasSize(2);
    }
}
