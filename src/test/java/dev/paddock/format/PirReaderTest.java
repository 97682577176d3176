package dev.paddock.format;

import static dev.paddock.format.Pir.attribute;
import static dev.paddock.format.Pir.block;
import static dev.paddock.format.Pir.data;
import static dev.paddock.format.Pir.fetch;
import static dev.paddock.format.Pir.full;
import static dev.paddock.format.Pir.give;
import static dev.paddock.format.Pir.op;
import static dev.paddock.format.Uploads.assertRefused;
import static dev.paddock.format.Uploads.prepared;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.Limit;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PirReaderTest {
    /** Makes {@code %1} the input x, {@code %2} the input n, {@code %3} zero, and {@code %4} whether n is positive. */
    private static final String START =
            String.join(",", data(1, "x"), data(2, "n"), full(3, 0), op(4, "less_than", 3, 2));

    @AutoClose
    private final Uploads uploads = new Uploads();

    @Test
    void readsAttributesAtEveryWidth() {
        String attributes = String.join(
                ",",
                attribute("long", "a_i64", "9007199254740993"),
                attribute("float", "a_f32", "0.9"),
                attribute("list", "a_array", "[{\"#\":\"0.a_i32\",\"D\":2},{\"#\":\"0.a_i64\",\"D\":-3}]"),
                attribute("complex", "a_c64", "[1,2]"),
                attribute("scalar", "a_scalar", "[\"float32\",2]"),
                attribute("struct_name", "a_str", "\"/Net/Head/\""),
                "{\"N\":\"low\",\"AT\":{\"#\":\"0.a_f64\",\"VD\":\"-INF\"}}");
        Operation read = open(data(1, "x"), op("3.mine", List.of(2), List.of(0, 1), attributes))
                .program()
                .operations()
                .get(0);
        assertThat(read.attributes())
                .isEqualTo(Map.of(
                        "long",
                        9007199254740993L,
                        "float",
                        (double) 0.9f,
                        "list",
                        List.of(2L, -3L),
                        "complex",
                        List.of(1.0, 2.0),
                        "scalar",
                        2.0,
                        "low",
                        Double.NEGATIVE_INFINITY));
        assertThat(read.name()).isEqualTo("custom_op.mine");
        assertThat(read.origin()).isEqualTo(new Origin("mine", 0, 1, "/Net/Head/"));
        assertThat(read.operands()).containsOnlyKeys("1");
    }

    @Test
    void readsTheLongSpelling() {
        String program = Pir.program(
                        op("0.parameter", List.of(1), List.of(), attribute("parameter_name", "a_str", "\"w\"")),
                        data(2, "x"),
                        op(3, "add", 1, 2),
                        fetch(3, "y", 0))
                .replace("\"1.", "\"pd_op.")
                .replace("\"0.", "\"builtin.")
                .replace("\"%\"", "\"#\"");
        SavedModel model = uploads.open(Map.of("a.json", Uploads.bytes(program), "a.pdiparams", Uploads.tensor(5)));
        assertThat(Arithmetic.run(model.program(), Map.of("x", 1.0))).containsExactly(6.0);
    }

    @Test
    void ordersOutputsByColumn() {
        Program program = open(START, fetch(1, "b", 1), fetch(2, "a", 0)).program();
        assertThat(program.outputs()).map(Port::name).containsExactly("a", "b");
    }

    @Test
    void laterUsesSeeWhatWasWrittenInPlace() {
        gives(open(START, op(5, "increment_", 1), op(6, "add_", 5, 2), fetch(1, "y", 0)), 3, 14);
        gives(open(START, op(5, "assign_out_", 2, 3), fetch(3, "y", 0), fetch(2, "z", 1)), 3, 3, 3);
        gives(open(START, op(5, "where_", 3, 1, 2), fetch(1, "y", 0), fetch(3, "z", 1)), 3, 3, 0);
    }

    @Test
    void aBranchChangesAnOuterValue() {
        String branch = op(
                "1.if", List.of(), List.of(4), "", block(List.of(), op(5, "increment_", 1), give()), block(List.of()));
        SavedModel model = open(START, branch, fetch(1, "y", 0));
        gives(model, 3, 11);
        gives(model, 0, 10);
    }

    @Test
    void theResultOfABranchThatAlwaysGivesOneTensorIsThatTensor() {
        String branch = op(
                "1.if",
                List.of(5),
                List.of(4),
                "",
                block(List.of(), op(6, "increment_", 1), give(6)),
                block(List.of(), give(1)));
        SavedModel model = open(START, branch, op(7, "increment_", 5), fetch(1, "y", 0));
        gives(model, 3, 12);
        gives(model, 0, 11);
    }

    @Test
    void aLoopChangesAnOuterValue() {
        SavedModel model =
                open(START, loop(3, op(20, "increment_", 1), op(21, "add", -2, 1)), fetch(1, "y", 0), fetch(6, "z", 1));
        gives(model, 3, 13, 11 + 12 + 13);
        gives(model, 0, 10, 0);
    }

    @Test
    void aLoopChangesTheFirstValueOfAnArgumentThatItHandsOn() {
        SavedModel model = open(START, loop(1, op(21, "increment_", -2)), fetch(1, "y", 0), fetch(6, "z", 1));
        gives(model, 3, 13, 13);
        assertThat(prepared(model).operations().get(2).result(Operation.VALUES)).hasSize(2);
    }

    @Test
    void aValueThatALoopOverwritesOnItsFirstPassOnlyMayNotBeReadAgain() {
        String loop = loop(1, op(20, "increment_", -2), op(21, "add", 20, 20));
        gives(open(START, loop, fetch(6, "y", 0)), 2, 46);
        assertRefused(ErrorCode.UNSUPPORTED_OPERATOR, () -> prepared(open(START, loop, fetch(1, "y", 0))), "'while'");
    }

    @Test
    void refusesValuesOutOfSight() {
        String branch = op("1.if", List.of(), List.of(4), "", block(List.of(), full(5, 1)), block(List.of()));
        assertRefused(ErrorCode.BAD_PROGRAM, () -> open(START, branch, op(6, "assign", 5)), "'%5'");
        assertRefused(ErrorCode.BAD_PROGRAM, () -> open(START, op(5, "assign", 9)), "%9");
        assertRefused(ErrorCode.BAD_PROGRAM, () -> open(START, full(3, 1)), "%3 is defined twice");
    }

    @Test
    void refusesBlocksWhereNoneBelong() {
        String yielding = op("2.yield", List.of(), List.of(), "", block(List.of()));
        assertRefused(ErrorCode.BAD_PROGRAM, () -> open(yielding), "'yield'", "blocks");
    }

    @Test
    void boundsNesting() {
        gives(open(START, nested((int) Limit.PROGRAM_DEPTH.byDefault()), fetch(1, "y", 0)), 1, 11);
        assertRefused(
                ErrorCode.TOO_LARGE, () -> open(START, nested((int) Limit.PROGRAM_DEPTH.byDefault() + 1)), "nest");
    }

    private static String nested(int depth) {
        String inner = op(5, "increment_", 1);
        for (int level = 0; level < depth; level++) {
            inner = op("1.if", List.of(), List.of(4), "", block(List.of(), inner), block(List.of()));
        }
        return inner;
    }

    /** Runs n times. The body turns {@code %-2} into {@code %21}, whose last value is {@code %6}. */
    private static String loop(int first, String... body) {
        String count = String.join(",", full(10, 1), op(11, "add", -1, 10), op(12, "less_than", 11, 2));
        return op(
                "1.while",
                List.of(5, 6),
                List.of(4, 3, first),
                "",
                block(List.of(-1, -2), count, String.join(",", body), give(12, 11, 21)));
    }

    /** With x = 10, as read and as exported. */
    private void gives(SavedModel model, double n, double... expected) {
        Program prepared = prepared(model);
        for (Program program :
                List.of(prepared, Surgery.prepare(uploads.exported(model, prepared), Map.of(), Map.of(), Map.of()))) {
            assertThat(Arithmetic.run(program, Map.of("x", 10.0, "n", n)).stream()
                            .mapToDouble(Double::doubleValue)
                            .toArray())
                    .containsExactly(expected);
        }
    }

    private SavedModel open(String... ops) {
        return uploads.open(Uploads.bytes(Pir.program(ops)));
    }
}
