package dev.paddock.format;

import static dev.paddock.format.Uploads.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.error.ErrorCode;
import dev.paddock.program.Declared;
import dev.paddock.program.Parameter;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import dev.paddock.tensor.DType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ExportTest {
    /** Both compute {@code dropout(x + w_2) + w_10}, in training mode. */
    private static final byte[] PIR = Uploads.bytes(Pir.program(
            Pir.parameter(1, "w_2", Pir.SCALAR),
            Pir.parameter(2, "w_10", Pir.dense("f32", 2)),
            Pir.data(3, "x"),
            Pir.op(4, "add", 3, 1),
            Pir.op("1.dropout", List.of(5), List.of(4), Pir.attribute("is_test", "a_bool", false)),
            Pir.op(6, "add", 5, 2),
            Pir.fetch(6, "y", 0)));

    private static final byte[] DESC = Desc.program(Desc.block(
            List.of(
                    Desc.parameter("w_2", 1),
                    Desc.parameter("w_10", 2),
                    Desc.variable("x", 0, 1),
                    Desc.variable("sum", 0, 1),
                    Desc.variable("y", 0, 1)),
            List.of(
                    Desc.feed("x", 0),
                    Desc.binary("elementwise_add", "sum", "x", "w_2"),
                    Desc.op("dropout", "X=sum", "Out=y", Desc.integer("is_test", 0)),
                    Desc.binary("elementwise_add", "y", "y", "w_10"),
                    Desc.fetch("y", 0))));

    @AutoClose
    private final Uploads uploads = new Uploads();

    @Test
    void exportsACutOfPir() {
        exportsTheHead(PIR, "%4");
    }

    @Test
    void exportsACutOfProgramDesc() {
        exportsTheHead(DESC, "sum");
    }

    @Test
    void writesParametersAsPaddleDoesEvenOverItsOwnFiles() {
        SavedModel model = open(PIR);
        Path folder = uploads.folder.resolve("out");
        model.export(Uploads.prepared(model), folder);
        SavedModel again = SavedModel.open(folder, uploads.scratch);
        List<Path> files = again.export(Uploads.prepared(again), folder);
        assertThat(files).containsExactly(folder.resolve("inference.json"), folder.resolve("inference.pdiparams"));
        assertThat(files.get(1)).hasBinaryContent(Uploads.WEIGHTS);
    }

    @Test
    void anOutputSurvivesALaterChangeInPlace() {
        SavedModel model =
                open(Uploads.bytes(Pir.program(Pir.data(1, "x"), Pir.op(2, "add", 1, 1), Pir.op(3, "increment_", 2))));
        Map<String, String> outputs = new TreeMap<>(Map.of("a", "%2", "b", "%3"));
        Program exported = uploads.exported(model, Surgery.prepare(model.program(), Map.of(), outputs, Map.of()));
        assertThat(Arithmetic.run(exported, Map.of("x", 5.0))).containsExactly(10.0, 11.0);
    }

    @Test
    void refusesANameThatAnotherVariableHas() {
        SavedModel model = open(DESC);
        Program prepared = Surgery.prepare(model.program(), Map.of("sum", "x"), Map.of(), Map.of());
        assertRefused(ErrorCode.BAD_SETTINGS, () -> uploads.exported(model, prepared), "'sum'", "another name");
    }

    private void exportsTheHead(byte[] file, String cut) {
        SavedModel model = open(file);
        Program head = uploads.exported(
                model,
                Surgery.prepare(
                        model.program(), Map.of("in", cut), Map.of("out", "y"), Map.of("in", List.of(-1L, 2L))));
        assertThat(head.dialect()).isEqualTo(model.program().dialect());
        assertThat(head.inputs()).map(Port::name).containsExactly("in");
        assertThat(head.inputs().get(0).variable().type())
                .isEqualTo(new Declared.Dense(DType.FLOAT32, List.of(-1L, 2L), 0));
        assertThat(head.outputs()).map(Port::name).containsExactly("out");
        assertThat(head.parameters()).map(Parameter::name).containsExactly("w_10");
        assertThat(head.operations())
                .filteredOn(operation -> operation.name().equals("dropout"))
                .map(operation -> operation.attributes())
                .containsExactly(Map.of("is_test", true));
        assertThat(Arithmetic.run(head, Map.of("in", 5.0))).containsExactly(15.0);
    }

    private SavedModel open(byte[] program) {
        return uploads.open(Map.of("a", program, "a.pdiparams", Uploads.WEIGHTS));
    }
}
