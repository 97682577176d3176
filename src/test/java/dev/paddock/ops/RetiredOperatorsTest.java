package dev.paddock.ops;

import static dev.paddock.ops.Sketch.floats;
import static dev.paddock.ops.Sketch.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.device.Deadline;
import dev.paddock.device.cpu.CpuBackend;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Operators that no current Paddle runs on a CPU, against arithmetic. */
class RetiredOperatorsTest {
    private static final double CLOSE = 1e-6;

    /** Runs one ProgramDesc operator. An operand's offsets come under its slot's name and ".lod". */
    private static List<Tensor> run(
            String name, String result, Map<String, Object> attributes, Map<String, Tensor> given) {
        List<Port> inputs = new ArrayList<>();
        List<Tensor> arguments = new ArrayList<>();
        Map<String, List<Variable>> operands = new LinkedHashMap<>();
        new TreeMap<>(given).forEach((slot, tensor) -> {
            arguments.add(tensor);
            if (!slot.endsWith(".lod")) {
                Variable variable = Sketch.variable(
                        tensor.dtype(),
                        Arrays.stream(tensor.shape()).asLongStream().toArray());
                inputs.add(new Port(slot, variable));
                operands.put(slot, List.of(variable));
            }
        });
        Variable out = Sketch.variable(DType.FLOAT32);
        Operation operation = new Operation(
                name, operands, Map.of(result, List.of(out)), attributes, List.of(), new Origin(name, 0, 0, ""));
        Program program = new Program(
                new Dialect(Dialect.Format.PROGRAM_DESC, 0),
                inputs,
                List.of(),
                List.of(operation),
                List.of(new Port("out", out)));
        try (CpuBackend backend = new CpuBackend(1, 1 << 20, CpuBackend.Mode.PLAIN)) {
            return backend.compile(Lowerer.lower(program).graph()).run(arguments, Deadline.NONE);
        }
    }

    private static double[] values(
            String name, String result, Map<String, Object> attributes, Map<String, Tensor> given) {
        return run(name, result, attributes, given).get(0).toDoubleArray();
    }

    private static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }

    @Test
    void cosineSimilarityComparesEveryRowWithASingleOne() {
        Map<String, Tensor> given =
                Map.of("X", floats(3, 4, 0, -2).reshape(2, 2), "Y", floats(0, 5).reshape(1, 2));
        assertThat(values("cos_sim", "Out", Map.of(), given)).containsExactly(new double[] {0.8, -1}, within(CLOSE));
    }

    @Test
    void spaceToDepthInterleavesChannelsAsDarknetDoes() {
        Tensor x = floats(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15).reshape(1, 4, 2, 2);
        Tensor out = run("space_to_depth", "Out", Map.of("blocksize", 2L), Map.of("X", x))
                .get(0);
        assertThat(out.shape()).containsExactly(1, 16, 1, 1);
        assertThat(out.toDoubleArray()).containsExactly(0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15);
    }

    @Test
    void aCircularConvolutionWrapsAtBothEnds() {
        Map<String, Tensor> given = Map.of(
                "X", floats(1, 2, 3, 4).reshape(1, 4), "Y", floats(100, 10, 1).reshape(1, 3));
        assertThat(values("conv_shift", "Out", Map.of(), given)).containsExactly(412, 123, 234, 341);
    }

    @Test
    void correlationHasAChannelForEachShift() {
        Map<String, Tensor> given = Map.of(
                "Input1",
                floats(2, 3).reshape(1, 1, 1, 2),
                "Input2",
                floats(5, 7).reshape(1, 1, 1, 2));
        assertThat(values("correlation", "Output", Map.of("pad_size", 1L, "max_displacement", 1L), given))
                .containsExactly(0, 0, 0, 0, 0, 0, 0, 15, 10, 21, 14, 0, 0, 0, 0, 0, 0, 0);
    }

    @Test
    void anLstmUnitOrdersItsGatesInputForgetOutputCandidate() {
        Map<String, Tensor> given = Map.of(
                "X", floats(1, 2, -1, 0.5f).reshape(1, 4), "C_prev", floats(3).reshape(1, 1));
        double memory = sigmoid(2.25) * 3 + sigmoid(1) * Math.tanh(0.5);
        assertThat(values("lstm_unit", "H", Map.of("forget_bias", 0.25), given)[0])
                .isCloseTo(sigmoid(-1) * Math.tanh(memory), within(CLOSE));
    }

    @Test
    void aProjectedLstmFeedsBackItsClippedProjection() {
        Map<String, Tensor> given = Map.of(
                "Input", floats(1, 2, 3, 4, 0, 0, 0, 0).reshape(2, 4),
                "Input.lod", longs(0, 0, 2),
                "Weight", floats(1, -1, 2, -2).reshape(1, 4),
                "ProjWeight", floats(2).reshape(1, 1),
                "Bias", floats(0, 0, 0, 0).reshape(1, 4));
        double memory = Math.tanh(0.5) * sigmoid(-0.5) + Math.tanh(1) * sigmoid(2) * sigmoid(1);
        assertThat(values(
                        "lstmp",
                        "Projection",
                        Map.of("use_peepholes", false, "proj_activation", "identity", "proj_clip", 0.5),
                        given))
                .containsExactly(new double[] {0.5, 2 * sigmoid(-1) * Math.tanh(memory)}, within(CLOSE));
    }

    @Test
    void cudnnsPackedWeightsAreBothMatricesAndThenBothBiases() {
        Tensor one = floats(1).reshape(1, 1, 1);
        Map<String, Tensor> given = Map.of(
                "Input",
                floats(2).reshape(1, 1, 1),
                "InitH",
                one,
                "InitC",
                one,
                "W",
                floats(1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0.5f, 0, 0, 0, 0, 3));
        double memory = sigmoid(2) * Math.tanh(0.5) + sigmoid(-1);
        assertThat(values("cudnn_lstm", "Out", Map.of("hidden_size", 1L), given)[0])
                .isCloseTo(sigmoid(3) * Math.tanh(memory), within(CLOSE));
    }

    @Test
    void aResultIsServedWithItsOwnOffsets() {
        List<Tensor> erased = run(
                "sequence_erase",
                "Out",
                Map.of("tokens", List.of(7L)),
                Map.of("X", longs(7, 1, 7, 2, 3).reshape(5, 1), "X.lod", longs(0, 2, 3, 5)));
        assertThat(erased.get(0).toLongArray()).containsExactly(1, 2, 3);
        assertThat(erased.get(1).toLongArray()).containsExactly(0, 1, 1, 3);
    }

    @Test
    void offsetsThatDoNotDivideTheRowsAreRefused() {
        for (List<Long> offsets : List.of(List.of(0L, 2L), List.of(1L, 3L), List.of(0L, 4L, 3L))) {
            assertThatThrownBy(
                            () -> run("lod_reset", "Out", Map.of("target_lod", offsets), Map.of("X", floats(1, 2, 3))))
                    .isInstanceOf(PaddockException.class)
                    .hasMessageContaining("offsets");
        }
    }
}
