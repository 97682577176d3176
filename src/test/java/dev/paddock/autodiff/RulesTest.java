package dev.paddock.autodiff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paddock.autodiff.Trial.Knowledge;
import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.cpu.CpuBackend;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Op;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class RulesTest {
    private static final double STEP = 1e-6;
    private static final CpuBackend REFERENCE = new CpuBackend(1, 64 << 20, CpuBackend.Mode.REFERENCE);
    private static final CpuBackend FASTEST = new CpuBackend(1, 64 << 20, CpuBackend.Mode.FASTEST);

    @AfterAll
    static void close() {
        REFERENCE.close();
        FASTEST.close();
    }

    @TestFactory
    Stream<DynamicTest> everyGradientEqualsItsFiniteDifferences() {
        return Trials.all().stream()
                .map(trial -> dynamicTest(trial.name(), () -> {
                    Random random = new Random(7);
                    List<Tensor> operands = trial.operands(random);
                    Executable forward = REFERENCE.compile(trial.graph(Knowledge.SIZES, DType.FLOAT64));
                    Tensor cotangent = Trial.random(
                            random, forward.run(operands, Deadline.NONE).get(0).shape());
                    for (int i = 0; i < cotangent.size(); i += 2) {
                        cotangent.setDouble(i, -cotangent.getDouble(i));
                    }
                    List<Tensor> expected = operands.stream()
                            .map(operand -> differences(forward, operands, operand, cotangent))
                            .toList();
                    for (Knowledge knowledge : Knowledge.values()) {
                        assertClose(
                                gradients(trial, knowledge, DType.FLOAT64, operands, cotangent),
                                expected,
                                1e-6,
                                knowledge);
                        // The vector kernels take only float32.
                        assertClose(
                                gradients(trial, knowledge, DType.FLOAT32, operands, cotangent),
                                expected,
                                1e-4,
                                knowledge);
                    }
                }));
    }

    @Test
    void everyRuleHasATrial() {
        Set<Object> tried = new HashSet<>();
        for (Trial trial : Trials.all()) {
            for (Knowledge knowledge : Knowledge.values()) {
                Graph graph = trial.graph(knowledge, DType.FLOAT64);
                Set<Value> varying = Tape.varying(graph, trial.positions());
                graph.nodes().stream()
                        .filter(node -> node.outputs().stream().anyMatch(varying::contains))
                        .forEach(node -> tried.add(Rules.keyOf(node.op())));
            }
        }
        assertThat(tried).containsAll(Rules.TABLE.keys());
    }

    /** The expected slopes are Paddle 3.3.1's. */
    @Test
    void cornersHaveTheSlopesOfTheirPaddleOperators() {
        assertThat(slopes("maximum", x -> x.max(1), 0, 1, 2)).containsExactly(0, 0.5, 1);
        assertThat(slopes("clip_", x -> x.max(0).min(6), -1, 0, 6, 7)).containsExactly(0, 1, 1, 0);
        assertThat(slopes("relu6", x -> x.max(0).min(6), 0, 3, 6)).containsExactly(0, 1, 0);
        UnaryOperator<Value> leaky = x -> x.min(0).mul(0.25).add(x.max(0));
        assertThat(slopes("leaky_relu", leaky, 0)).containsExactly(1);
        assertThat(slopes("prelu", leaky, 0)).containsExactly(0.25);
        assertThat(slopes("hardswish", x -> x.map(UnaryFn.HARDSWISH), -3, 3)).containsExactly(0, 1);
        assertThat(slopes("max", x -> x.reduce(Reduction.MAX, 0), 2, 1, 2)).containsExactly(0.5, 0, 0.5);
        assertThat(slopes("pool2d", x -> x.reduce(Reduction.MAX, 0), 1, 2, 2)).containsExactly(0, 1, 0);
        assertThat(slopes("p_norm", x -> x.mul(x).reduce(Reduction.SUM, 0).sqrt(), 0, 0))
                .containsExactly(0, 0);
        assertThat(slopes("elementwise_pow", x -> x.at(0, 0).map(BinaryFn.POW, x.at(0, 1)), 0, 0))
                .containsExactly(0, 0);
    }

    @Test
    void aZeroFactorHasTheProductOfTheOthers() {
        assertThat(slopes("prod", x -> x.reduce(Reduction.PROD, 0), 2, 0, 3)).containsExactly(0, 6, 0);
        assertThat(slopes("prod", x -> x.reduce(Reduction.PROD, 0), 2, 0, 0)).containsExactly(0, 0, 0);
        Op cumprod = new ReduceOps.Scan(ReduceOps.Running.PROD, 0, false, false);
        assertThat(slopes("cumprod", x -> x.apply(cumprod), 2, 0, 3, 0, 5)).containsExactly(1, 8, 0, 0, 0);
    }

    @Test
    void anInfiniteSlopeDoesNotLeakThroughABound() {
        assertThat(slopes("clip", x -> x.max(0).sqrt(), -1, 4)).containsExactly(0, 0.25);
    }

    @Test
    void anOperatorWithNoRuleIsRefusedByName() {
        assertRefused("nextafter", x -> x.map(BinaryFn.NEXT_AFTER, x.literal(9)), "has no gradient.");
        assertRefused("gammaincc", x -> x.map(BinaryFn.GAMMA_Q, x), "for that operand");
        assertRefused(
                "gaussian",
                x -> Trials.repeat(
                                2,
                                List.of(x),
                                (i, state) -> List.of(state.get(0)
                                        .mul(x.builder().apply(new RandomOps.Noise(true, x.dtype(), 0), x.shape()))))
                        .get(0),
                "random numbers");
    }

    @Test
    void anOperatorWithNoRuleIsHarmlessOffThePath() {
        assertThat(slopes(
                        "nextafter",
                        x -> x.map(BinaryFn.NEXT_AFTER, x.literal(9)).gt(1).select(x.mul(3), x),
                        0,
                        1))
                .containsExactly(1, 3);
    }

    @Test
    void aCotangentOfAnotherShapeIsRefusedWhereOnlyTheRunCanTell() {
        Trial trial = Trial.of("exp", List.of(2, 3), Value::exp);
        Random random = new Random(7);
        for (Knowledge knowledge : Knowledge.values()) {
            for (int[] shape : new int[][] {{3, 2}, {1, 3}, {6}, {}}) {
                assertThatThrownBy(() -> gradients(
                                trial, knowledge, DType.FLOAT64, trial.operands(random), Trial.random(random, shape)))
                        .isInstanceOf(PaddockException.class)
                        .hasMessageContaining("'y@GRAD' does not have the shape of its output");
            }
        }
    }

    private static void assertRefused(String operator, UnaryOperator<Value> function, String words) {
        assertThatThrownBy(() -> slopes(operator, function, 1, 2))
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.UNSUPPORTED_OPERATOR))
                .hasMessageContainingAll("'" + operator + "'", words);
    }

    /** The gradient of the sum of the results, with zeros of either sign as 0. */
    private static double[] slopes(String operator, UnaryOperator<Value> function, double... at) {
        Graph forward = Trial.of(operator, List.of(at.length), function).graph(Knowledge.SIZES, DType.FLOAT32);
        Graph graph = Autodiff.differentiate(forward, List.of(0), List.of(new Autodiff.Seed(0, Optional.empty())));
        Tensor gradient = FASTEST.compile(graph)
                .run(List.of(cast(Tensor.of(at, at.length), DType.FLOAT32)), Deadline.NONE)
                .get(1);
        return Arrays.stream(gradient.toDoubleArray()).map(slope -> slope + 0.0).toArray();
    }

    private static List<Tensor> gradients(
            Trial trial, Knowledge knowledge, DType dtype, List<Tensor> operands, Tensor cotangent) {
        Graph graph = Autodiff.differentiate(
                trial.graph(knowledge, dtype), trial.positions(), List.of(new Autodiff.Seed(0, Optional.of("y@GRAD"))));
        List<Tensor> inputs = Stream.concat(operands.stream(), Stream.of(cotangent))
                .map(tensor -> cast(tensor, dtype))
                .toList();
        List<Tensor> results = FASTEST.compile(graph).run(inputs, Deadline.NONE);
        return results.subList(1, results.size());
    }

    private static Tensor differences(Executable forward, List<Tensor> operands, Tensor varied, Tensor cotangent) {
        Tensor slopes = Tensor.zeros(DType.FLOAT64, varied.shape());
        for (int i = 0; i < varied.size(); i++) {
            double centre = varied.getDouble(i);
            varied.setDouble(i, centre + STEP);
            Tensor above = forward.run(operands, Deadline.NONE).get(0);
            varied.setDouble(i, centre - STEP);
            Tensor below = forward.run(operands, Deadline.NONE).get(0);
            varied.setDouble(i, centre);
            slopes.setDouble(
                    i,
                    IntStream.range(0, cotangent.size())
                            .mapToDouble(j ->
                                    cotangent.getDouble(j) * (above.getDouble(j) - below.getDouble(j)) / (2 * STEP))
                            .sum());
        }
        return slopes;
    }

    private static void assertClose(List<Tensor> actual, List<Tensor> expected, double tolerance, Knowledge knowledge) {
        for (int i = 0; i < expected.size(); i++) {
            double[] slopes = expected.get(i).toDoubleArray();
            double scale = Arrays.stream(slopes).map(Math::abs).reduce(1, Math::max);
            String what =
                    "operand %s as %s, knowing %s".formatted(i, actual.get(i).dtype(), knowledge);
            assertThat(actual.get(i).shape()).as(what).isEqualTo(expected.get(i).shape());
            assertThat(actual.get(i).toDoubleArray()).as(what).containsExactly(slopes, within(tolerance * scale));
        }
    }

    private static Tensor cast(Tensor tensor, DType dtype) {
        return Kernels.evaluate(new ElementOps.Cast(dtype), List.of(tensor)).get(0);
    }
}
