package dev.paddock.format;

import static dev.paddock.error.ErrorCode.BAD_PARAMETERS;
import static dev.paddock.format.Uploads.assertRefused;
import static dev.paddock.format.Uploads.resource;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.program.Parameter;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Python pickled each fixture from {@code w = [[1, -2, 3], [4.5, 5, -6]]} in float32 and {@code b = [7]} in int64. */
class CheckpointTest {
    static final byte[] PROGRAM = Uploads.bytes(Pir.program(
            Pir.parameter(1, "w", Pir.dense("f32", 2, 3)),
            Pir.parameter(2, "b", Pir.dense("i64", 1)),
            Pir.parameter(3, "unsaved", Pir.SCALAR),
            Pir.data(4, "moment"),
            Pir.op(5, "add", 1, 2),
            Pir.op(6, "add", 5, 3),
            Pir.op(7, "adam_", 1, 4)));

    @AutoClose
    private final Uploads uploads = new Uploads();

    @ParameterizedTest
    @ValueSource(strings = {"protocol-2", "protocol-3", "protocol-4", "layer-in-pieces"})
    void readsAndExportsArrays(String fixture) {
        SavedModel model = open(resource(fixture + ".pdparams"));
        Program prepared = cutAt(model, "%5");
        for (Program program : List.of(prepared, uploads.exported(model, prepared))) {
            List<Parameter> parameters = program.parameters();
            assertThat(parameters).map(Parameter::name).containsExactly("w", "b");
            assertThat(parameters.get(0).data().get().shape()).containsExactly(2, 3);
            assertThat(parameters.get(0).data().get().floats()).containsExactly(1, -2, 3, 4.5f, 5, -6);
            assertThat(parameters.get(1).data().get().longs()).containsExactly(7);
        }
    }

    @Test
    void aParameterMeansItsValueBeforeTheOptimiserRuns() {
        Program program = cutAt(open(resource("protocol-4.pdparams")), "w");
        assertThat(program.operations()).isEmpty();
        assertThat(Arithmetic.run(program, Map.of())).containsExactly(1.0);
    }

    @Test
    void aMissingParameterIsRefusedWhenItIsNeeded() {
        Program program = cutAt(open(resource("protocol-4.pdparams")), "%6");
        assertRefused(BAD_PARAMETERS, () -> Arithmetic.run(program, Map.of()), "'unsaved'");
    }

    @Test
    void refusesAPickleThatIsNotData() {
        byte[] call = "\200\2cbuiltins\nprint\n)R.".getBytes(ISO_8859_1);
        assertRefused(BAD_PARAMETERS, () -> open(call), "a.pdparams", "builtins.print");
        assertRefused(BAD_PARAMETERS, () -> open("\200\2}.".getBytes(ISO_8859_1)), "none of the program's");
    }

    private static Program cutAt(SavedModel model, String output) {
        return Surgery.prepare(model.program(), Map.of(), Map.of("y", output), Map.of());
    }

    private SavedModel open(byte[] pickle) {
        return uploads.open(
                Map.of("a.json", PROGRAM, "a.pdparams", pickle, "a.pdopt", resource("protocol-3.pdparams")));
    }
}
