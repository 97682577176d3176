package dev.paddock.format;

import static dev.paddock.format.Uploads.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Inspector;
import dev.paddock.engine.Model;
import dev.paddock.engine.ParameterSummary;
import dev.paddock.engine.Profile;
import dev.paddock.engine.ProgramGraph;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.SavedOperator;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The engine's view of programs whose every number is known. */
class InspectingTest {
    private final Uploads uploads = new Uploads();
    private final Engine engine = Engine.builder().threads(1).build();

    @AfterEach
    void close() {
        engine.close();
        uploads.close();
    }

    @Test
    void aParametersRangeLeavesOutWhatIsNotFinite() {
        byte[] program = Uploads.bytes(Pir.program(
                Pir.parameter(1, "a", Pir.dense("f32", 6)), Pir.parameter(2, "b", Pir.SCALAR), Pir.fetch(1, "y", 0)));
        byte[] weights = Uploads.join(
                Uploads.tensor(-2, Float.NaN, 6, 2, Float.NEGATIVE_INFINITY, 6), Uploads.tensor(Float.NaN));
        List<Long> histogram = IntStream.range(0, 32)
                .mapToObj(bin -> bin == 31 ? 2L : bin % 16 == 0 ? 1L : 0L)
                .toList();
        try (Inspector inspector = engine.inspect(uploads.modelFiles(program, weights), Settings.defaults())) {
            assertThat(inspector.parameters())
                    .containsExactly(
                            new ParameterSummary("a", DType.FLOAT32, List.of(6L), true, -2, 6, 3, 2, histogram),
                            new ParameterSummary(
                                    "b",
                                    DType.FLOAT32,
                                    List.of(1L),
                                    false,
                                    Double.NaN,
                                    Double.NaN,
                                    Double.NaN,
                                    1,
                                    List.of()));
        }
    }

    @Test
    void aParameterIsWrittenAsNumPyWouldReadIt() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (Inspector inspector =
                engine.inspect(uploads.modelFiles(Uploads.PROGRAM, Uploads.WEIGHTS), Settings.defaults())) {
            assertRefused(ErrorCode.NOT_FOUND, () -> inspector.writeParameter("w", out), "'w'", "'w_10'");
            inspector.writeParameter("w_10", out);
        }
        assertThat(out.toByteArray())
                .isEqualTo(npy(
                        "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }",
                        0,
                        0,
                        0x20,
                        0x41,
                        0,
                        0,
                        0x30,
                        0x41));
    }

    @Test
    void readsNumPysColumnMajorArraysAndScalars() throws IOException {
        assertThat(read(npy("{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }", 1, 4, 2, 5, 3, 6))
                        .toLongArray())
                .containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(read(npy("{'descr': '|b1', 'fortran_order': False, 'shape': (), }", 1)))
                .hasToString("bool []");
    }

    @Test
    void refusesOtherNpyFiles() {
        Map.of(
                        "'|O'",
                        "'descr': '|O', 'shape': (1,)",
                        "'>i2'",
                        "'descr': '>i2', 'shape': (1,)",
                        "length",
                        "'descr': '|u1', 'shape': (2000000000, 9)",
                        "impossible",
                        "'descr': '|u1', 'shape': (99999999999,)",
                        "array of numbers",
                        "'descr': [('a', '<f4')], 'shape': (1,)")
                .forEach((word, facts) -> assertRefused(
                        ErrorCode.BAD_INPUT, () -> read(npy("{'fortran_order': False, " + facts + "}", 0, 0)), word));
        assertRefused(ErrorCode.BAD_INPUT, () -> read(new byte[0]), "not a .npy file");
    }

    @Test
    void aLoopsBodyIsShownAndProfiled() {
        // while (x < limit) x += step
        byte[] program = Uploads.bytes(Pir.program(
                Pir.data(1, "x"),
                Pir.data(2, "limit"),
                Pir.data(3, "step"),
                Pir.op(4, "less_than", 1, 2),
                Pir.op(
                        "1.while",
                        List.of(7),
                        List.of(4, 1),
                        "",
                        Pir.block(List.of(-1), Pir.op(5, "add", -1, 3), Pir.op(6, "less_than", 5, 2), Pir.give(6, 5))),
                Pir.fetch(7, "y", 0)));
        try (Model model = engine.load(uploads.modelFiles(program), Settings.defaults())) {
            for (Inspector.Stage stage : Inspector.Stage.values()) {
                ProgramGraph graph = model.inspector().graph(stage);
                ProgramGraph.Block body = graph.operators().get(1).blocks().get(0);
                assertThat(body.operators())
                        .flatExtracting(ProgramGraph.Operator::origins)
                        .extracting(SavedOperator::type, SavedOperator::block)
                        .containsExactly(tuple("add", 1), tuple("less_than", 1));
                assertThat(graph.values().get(body.results().get(1)).selectable())
                        .isFalse();
                assertThat(graph.values().get(body.arguments().get(0)).role()).isEqualTo(ProgramGraph.Role.ARGUMENT);
            }
            List<Profile> profiles = new ArrayList<>();
            model.run(
                    Map.of("x", one(0), "limit", one(10), "step", one(2)),
                    RunOptions.defaults().withProfile(profiles::add));
            assertThat(profiles.get(0).entries())
                    .extracting(entry -> entry.operator().type(), Profile.Entry::steps)
                    .containsExactlyInAnyOrder(
                            tuple("less_than", 1L), tuple("while", 1L), tuple("add", 5L), tuple("less_than", 5L));
        }
    }

    private static Tensor one(float value) {
        return Tensor.of(new float[] {value}, 1);
    }

    private Tensor read(byte[] npy) throws IOException {
        return Npy.read(Files.write(uploads.folder.resolve("tensor.npy"), npy));
    }

    /** Version 1.0, with the data at byte 128. */
    private static byte[] npy(String header, int... data) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(new byte[] {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, 118, 0});
        out.writeBytes(Uploads.bytes("%-117s".formatted(header) + "\n"));
        IntStream.of(data).forEach(out::write);
        return out.toByteArray();
    }
}
