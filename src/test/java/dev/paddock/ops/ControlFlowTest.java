package dev.paddock.ops;

import static dev.paddock.ops.Sketch.flag;
import static dev.paddock.ops.Sketch.floats;
import static dev.paddock.ops.Sketch.longs;
import static dev.paddock.tensor.DType.BOOL;
import static dev.paddock.tensor.DType.FLOAT32;
import static dev.paddock.tensor.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.device.Deadline;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Declared;
import dev.paddock.program.Variable;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ControlFlowTest {
    private final Sketch sketch = new Sketch();

    private static void assertRefused(ThrowingCallable run, ErrorCode code, String words) {
        assertThatThrownBy(run)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code))
                .hasMessageContaining(words);
    }

    @Test
    void aBranchWhoseShapesCannotFitRefusesOnlyTheRunsThatTakeIt() {
        Variable x = sketch.input(FLOAT32, 3);
        Variable out = sketch.branch(
                sketch.input(BOOL), () -> sketch.op("reshape", x, sketch.integers(2, 2)), () -> sketch.op("add", x, x));
        assertThat(sketch.run(out, floats(1, 2, 3), flag(false))).containsExactly(2, 4, 6);
        assertRefused(() -> sketch.run(out, floats(1, 2, 3), flag(true)), ErrorCode.BAD_OPERAND, "'reshape'");
    }

    @Test
    void aModelThatNoRunGetsThroughIsRefusedAtLoad() {
        Variable x = sketch.input(FLOAT32, 3);
        Supplier<Variable> misfit = () -> sketch.op("reshape", x, sketch.integers(2, 2));
        Variable out = sketch.branch(sketch.input(BOOL), misfit, misfit);
        assertRefused(() -> sketch.lower(out), ErrorCode.BAD_OPERAND, "'reshape'");
    }

    @Test
    void aLoopWhoseShapesCannotFitMayRunNoPass() {
        Variable x = sketch.input(FLOAT32, 3);
        Variable out =
                sketch.repeat(sketch.input(INT64, 1), x, (pass, y) -> sketch.op("reshape", y, sketch.integers(2, 2)));
        assertThat(sketch.run(out, floats(1, 2, 3), longs(0))).containsExactly(1, 2, 3);
        assertRefused(() -> sketch.run(out, floats(1, 2, 3), longs(1)), ErrorCode.BAD_OPERAND, "'reshape'");
    }

    @Test
    void aBranchMayFitOnlyFromALaterPass() {
        Variable x = sketch.input(FLOAT32, 1);
        Variable out = sketch.repeat(
                sketch.input(INT64, 1),
                x,
                (pass, y) -> sketch.branch(
                        sketch.op("equal", pass, sketch.integers(1)),
                        () -> sketch.op("add", sketch.op("reshape", y, sketch.integers(2)), y),
                        () -> sketch.op("tile", y, sketch.integers(2))));
        assertThat(sketch.run(out, floats(3), longs(3))).containsExactly(6, 6, 6, 6);
    }

    @Test
    void aValueThatNoPassSetIsRefusedWhenRead() {
        Variable x = sketch.input(FLOAT32, 1);
        Variable last = sketch.repeat(sketch.input(INT64, 1), sketch.unset(), (pass, y) -> x);
        Variable doubled = sketch.op("add", last, last);
        assertThat(sketch.run(doubled, floats(3), longs(1))).containsExactly(6);
        assertRefused(() -> sketch.run(doubled, floats(3), longs(0)), ErrorCode.BAD_OPERAND, "nothing has set");
        assertRefused(() -> sketch.run(last, floats(3), longs(0)), ErrorCode.BAD_OPERAND, "do not reach");
    }

    @Test
    void aNumberThatALoopReplacesByAnotherTypeIsNeverRounded() {
        Variable count = sketch.input(INT64, 1);
        Variable whole = sketch.repeat(count, number(2), (pass, y) -> pass);
        Variable half = sketch.repeat(count, number(0.5), (pass, y) -> pass);
        assertThat(sketch.run(whole, longs(0))).containsExactly(2);
        assertThat(sketch.run(half, longs(4))).containsExactly(3);
        assertRefused(() -> sketch.run(half, longs(0)), ErrorCode.BAD_OPERAND, "do not reach");
    }

    private Variable number(double value) {
        return sketch.op("full", Map.of("shape", List.of(1L), "value", value, "dtype", "float32"));
    }

    @Test
    void aLoopThatNeverEndsMeetsItsDeadline() {
        Variable out = sketch.repeat(sketch.integers(Long.MAX_VALUE), sketch.input(FLOAT32, 1), (pass, y) -> y);
        assertRefused(
                () -> sketch.run(out, Deadline.after(Duration.ofMillis(30)), floats(1)),
                ErrorCode.DEADLINE_EXCEEDED,
                "loops end");
    }

    @Test
    void deeplyNestedLoopsThatEachChangeAShapeAreRefusedRatherThanLoweredForEver() {
        Variable out = nested(sketch.input(FLOAT32, 1), sketch.input(INT64, 1), 30);
        assertRefused(() -> sketch.lower(out), ErrorCode.UNSUPPORTED_OPERATOR, "too many loops");
    }

    private Variable nested(Variable x, Variable count, int depth) {
        return depth == 0
                ? sketch.op("tile", x, sketch.integers(2))
                : sketch.repeat(count, x, (pass, y) -> nested(x, count, depth - 1));
    }

    /** The cache takes 5 of the sketch's 8 MiB, so there is no room for a copy. */
    @Test
    void aLoopWritesItsCacheInPlace() {
        int size = 5 << 18;
        Variable x = sketch.input(FLOAT32, 1);
        Variable cache = sketch.repeat(sketch.integers(3), sketch.op("expand", x, sketch.integers(size)), (pass, y) -> {
            Variable end = sketch.op("add", pass, sketch.integers(1));
            Variable written = sketch.op(
                    "set_value_with_tensor_",
                    Map.of("axes", List.of(0L)),
                    y,
                    sketch.op("add", x, x),
                    pass,
                    end,
                    sketch.integers(1));
            return sketch.op(
                    "scatter", written, sketch.integers(4), sketch.op("add", sketch.op("gather", written, pass), x));
        });
        assertThat(sketch.run(sketch.op("gather", cache, sketch.integers(0, 2, 3, 4)), floats(1)))
                .containsExactly(2, 2, 1, 3);
    }

    @Test
    void overwritingAnElementOrDroppingAnArrayFreesItsMemory() {
        Variable x = sketch.input(FLOAT32, 1 << 14);
        Variable first = sketch.integers(0);
        Variable array = sketch.repeat(sketch.integers(1000), sketch.op("create_array"), (pass, kept) -> {
            Variable brief = sketch.op("array_write_", sketch.op("create_array"), sketch.op("add", x, x), first);
            return sketch.op("array_write_", kept, sketch.op("array_read", brief, first), first);
        });
        assertThat(sketch.run(sketch.op("array_length", array), Tensor.zeros(FLOAT32, 1 << 14)))
                .containsExactly(1);
    }

    /** One copy of the array would not fit beside it. */
    @Test
    void appendingCopiesNoArrayAndStopsAtTheMemoryLimit() {
        Variable x = sketch.input(FLOAT32, 1 << 14);
        Variable array = sketch.repeat(
                sketch.input(INT64, 1),
                sketch.op("create_array"),
                (pass, kept) -> sketch.op("array_write_", kept, x, pass));
        Variable length = sketch.op("array_length", array);
        assertThat(sketch.run(length, Tensor.zeros(FLOAT32, 1 << 14), longs(100)))
                .containsExactly(100);
        assertRefused(
                () -> sketch.run(length, Tensor.zeros(FLOAT32, 1 << 14), longs(Long.MAX_VALUE)),
                ErrorCode.TOO_LARGE,
                "memory");
    }

    @Test
    void aWriteLeavesTheArrayAsItWasForItsOtherReaders() {
        Variable x = sketch.input(FLOAT32, 1);
        Variable first = sketch.integers(0);
        Variable before = sketch.op("array_write_", sketch.op("create_array"), x, first);
        Variable after = sketch.op("array_write_", before, sketch.op("add", x, x), first);
        Variable out = sketch.op("add", sketch.op("array_read", after, first), sketch.op("array_read", before, first));
        assertThat(sketch.run(out, floats(1))).containsExactly(3);
    }

    @Test
    void aGapOrAPositionOutsideAnArrayIsRefused() {
        Variable array =
                sketch.op("array_write_", sketch.op("create_array"), sketch.input(FLOAT32, 1), sketch.integers(1));
        Variable shape = sketch.op("shape64", sketch.op("array_read", array, sketch.input(INT64, 1)));
        assertThat(sketch.run(shape, floats(7), longs(1))).containsExactly(1);
        for (long position : new long[] {-1, 0, 2, 1L << 32}) {
            assertRefused(() -> sketch.run(shape, floats(7), longs(position)), ErrorCode.BAD_OPERAND, "out of range");
        }
    }

    @Test
    void sequencesPassThroughBranchesLoopsAndArrays() {
        Variable x = sketch.input(new Variable("x", new Declared.Dense(FLOAT32, List.of(-1L), 1)));
        Variable array = sketch.repeat(
                sketch.input(INT64, 1),
                sketch.op("create_array"),
                (pass, kept) -> sketch.op(
                        "array_write_",
                        kept,
                        sketch.branch(
                                sketch.op("equal", pass, sketch.integers(0)),
                                () -> x,
                                () -> sketch.op("concat", sketch.pair(x, x), sketch.integers(0))),
                        pass));
        List<Tensor> outputs = sketch.run(
                sketch.op("array_read", array, sketch.integers(1)),
                Deadline.NONE,
                floats(1, 2, 3),
                longs(0, 1, 3),
                longs(2));
        assertThat(outputs.get(0).toDoubleArray()).containsExactly(1, 2, 3, 1, 2, 3);
        assertThat(outputs.get(1).toLongArray()).containsExactly(0, 1, 3, 4, 6);
    }
}
