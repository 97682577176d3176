package dev.paddock.program;

import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class SurgeryTest {
    private static final Origin ORIGIN = new Origin("op", 0, 0, "");

    private final Variable image = value("image");
    private final Variable label = value("label");
    private final Variable weight = value("weight");
    private final Variable convolved = value("features");
    private final Variable features = value("features");
    private final Variable scores = value("scores");
    private final Variable loss = value("loss");

    private final Program trainer = program(
            op("conv2d", convolved, image),
            op("relu", features, convolved),
            op("matmul", scores, features, weight),
            op("cross_entropy", loss, scores, label),
            op("matmul_grad", value("weight@GRAD"), loss),
            op("sgd", value("weight"), weight, loss));

    @Test
    void dropsWhatNoOutputNeeds() {
        Program backbone = cut(trainer, Map.of(), "features");
        assertThat(backbone.operations()).map(Operation::name).containsExactly("conv2d", "relu");
        assertThat(backbone.inputs()).map(Port::name).containsExactly("image");
        assertThat(backbone.parameters()).isEmpty();
    }

    @Test
    void aRewrittenVariableIsCutAtItsLastValue() {
        Program head = cut(trainer, Map.of("in", "features"), "scores");
        assertThat(head.operations()).map(Operation::name).containsExactly("matmul");
        assertThat(head.operations().get(0).operand("X"))
                .containsExactly(head.inputs().get(0).variable(), weight);
    }

    @Test
    void aParameterMeansItsStoredValue() {
        assertThat(cut(trainer, Map.of(), "weight").outputs()).containsExactly(new Port("y", weight));
    }

    @Test
    void replacesShapesByServedName() {
        Map<String, List<Long>> shapes = Map.of("in", List.of(-1L, 3L));
        Program program = Surgery.prepare(trainer, Map.of("in", "image"), Map.of("y", "scores"), shapes);
        assertThat(program.inputs().get(0).variable().type())
                .isEqualTo(new Declared.Dense(DType.FLOAT32, List.of(-1L, 3L), 0));
    }

    @Test
    void refusesSettingsThatCannotBeMet() {
        Map<String, String> output = Map.of("y", "scores");
        refused(ErrorCode.MISSING_FEED, () -> cut(trainer, Map.of("in", "image"), "loss"), "'y'", "'label'");
        refused(ErrorCode.BAD_SETTINGS, () -> cut(trainer, Map.of(), "nothing"), "'outputs'", "'nothing'");
        refused(ErrorCode.BAD_SETTINGS, () -> cut(trainer, Map.of("a", "image", "b", "image"), "scores"), "twice");
        refused(
                ErrorCode.BAD_SETTINGS,
                () -> Surgery.prepare(trainer, Map.of(), output, Map.of("x", List.of())),
                "'x'",
                "'image'");
        refused(
                ErrorCode.BAD_SETTINGS,
                () -> Surgery.prepare(trainer, Map.of(), output, Map.of("image", List.of(-2L))),
                "[-2]");
        refused(
                ErrorCode.BAD_SETTINGS,
                () -> Surgery.prepare(trainer, Map.of(), Map.of(), Map.of()),
                "'outputs'",
                "'scores', 'loss'");
    }

    @Test
    void keepsAnAssertionThatNeedsNothingMore() {
        Variable fine = value("fine");
        Program program = program(
                op("isfinite", fine, image),
                assertion(fine),
                assertion(label),
                assertion(weight),
                op("relu", scores, image));
        assertThat(cut(program, Map.of(), "scores").operations())
                .map(Operation::name)
                .containsExactly("isfinite", "assert", "relu");
    }

    @Test
    void freezesAndPrunesInsideALoop() {
        Variable kept = value("kept");
        Variable dead = value("dead");
        Variable next = value("next");
        Variable unsupported = value("unsupported");
        Operation dropout = new Operation(
                "dropout",
                Map.of("X", List.of(kept)),
                Map.of("Out", List.of(next)),
                Map.of("is_test", 0L),
                List.of(),
                ORIGIN);
        Block body = new Block(
                List.of(dead, kept),
                List.of(op("custom", unsupported, dead), dropout),
                List.of(next, unsupported, next));
        Program program = program(new Operation(
                "while",
                Map.of(CONDITION, List.of(image), VALUES, List.of(label, image)),
                Map.of(VALUES, List.of(loss, scores)),
                Map.of(),
                List.of(body),
                ORIGIN));
        Program pruned = cut(program, Map.of(), "scores");
        assertThat(pruned.inputs()).map(Port::name).containsExactly("image");
        assertThat(pruned.allOperations()).map(Operation::name).containsExactly("while", "dropout");
        assertThat(pruned.allOperations().get(1).attributes()).containsEntry("is_test", true);
        assertThat(pruned.operations().get(0).allResults()).containsExactly(scores);
        refused(ErrorCode.BAD_SETTINGS, () -> cut(program, Map.of(), "next"), "inside a branch or a loop");
    }

    @Test
    void theVerifierFindsFaults() {
        assertThat(Verifier.fault(trainer)).isEmpty();
        assertThat(Verifier.fault(program(op("relu", scores, features))).orElseThrow())
                .contains("'features'");
        assertThat(Verifier.fault(program(op("relu", image, label))).orElseThrow())
                .contains("twice");
    }

    private static Program cut(Program program, Map<String, String> inputs, String output) {
        return Surgery.prepare(program, inputs, Map.of("y", output), Map.of());
    }

    private static void refused(ErrorCode code, Executable action, String... words) {
        PaddockException refusal = assertThrows(PaddockException.class, action);
        assertThat(refusal.code()).isEqualTo(code);
        assertThat(refusal).hasMessageContainingAll(words);
    }

    private Program program(Operation... operations) {
        return new Program(
                new Dialect(Dialect.Format.PROGRAM_DESC, 0),
                List.of(new Port("image", image), new Port("label", label)),
                List.of(new Parameter("weight", weight, () -> Tensor.zeros(DType.FLOAT32, 1))),
                List.of(operations),
                List.of());
    }

    private static Variable value(String name) {
        return new Variable(name, new Declared.Dense(DType.FLOAT32, List.of(1L), 0));
    }

    private static Operation assertion(Variable condition) {
        return new Operation("assert", Map.of("Cond", List.of(condition)), Map.of(), Map.of(), List.of(), ORIGIN);
    }

    private static Operation op(String name, Variable result, Variable... operands) {
        return new Operation(
                name, Map.of("X", List.of(operands)), Map.of("Out", List.of(result)), Map.of(), List.of(), ORIGIN);
    }
}
