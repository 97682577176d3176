package dev.paddock.format;

import static dev.paddock.format.Desc.binary;
import static dev.paddock.format.Desc.block;
import static dev.paddock.format.Desc.constant;
import static dev.paddock.format.Desc.feed;
import static dev.paddock.format.Desc.fetch;
import static dev.paddock.format.Desc.integer;
import static dev.paddock.format.Desc.op;
import static dev.paddock.format.Desc.scalars;
import static dev.paddock.format.Desc.subBlock;
import static dev.paddock.format.Uploads.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.error.ErrorCode;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProgramDescReaderTest {
    @AutoClose
    private final Uploads uploads = new Uploads();

    @Test
    void ordersFeedsByColumnAndKeepsTheirSequenceLevels() {
        Program program = read(block(
                List.of(Desc.variable("words", 2, -1, 1), Desc.variable("x", 0, 1)),
                List.of(feed("x", 1), feed("words", 0))));
        assertThat(program.inputs()).map(Port::name).containsExactly("words", "x");
        assertThat(program.inputs().get(0).variable().type())
                .isEqualTo(new Declared.Dense(DType.FLOAT32, List.of(-1L, 1L), 2));
        assertThat(program.dialect().version()).isEqualTo(2004002);
    }

    @Test
    void anAttributeThatNamesAVariableIsAnOperand() {
        Message axis = Message.EMPTY.with(1, "axis").with(2, 13).with(17, "a");
        Message stack = Message.EMPTY.with(1, "op_callstack").with(2, 5).with(8, "File model.py");
        Operation read = read(block(
                        scalars("x", "a", "y"),
                        List.of(
                                feed("x", 0),
                                feed("a", 1),
                                op("cumsum", "X=x Y=", "Out=y", axis, stack, integer("k", -2)))))
                .operations()
                .get(0);
        assertThat(read.operands()).containsOnlyKeys("X", "axis");
        assertThat(read.attributes()).isEqualTo(Map.of("k", -2L));
    }

    @Test
    void aWriteToAnArrayTakesItsLastValue() {
        Message write = op("write_to_array", "X=x I=x", "Out=list");
        List<Operation> ops = read(block(scalars("x", "list"), List.of(feed("x", 0), write, write)))
                .operations();
        assertThat(ops).map(Operation::name).containsExactly(Operation.UNSET, "write_to_array", "write_to_array");
        assertThat(ops.get(1).operand(Operation.ARRAY)).isEqualTo(ops.get(0).allResults());
        assertThat(ops.get(2).operand(Operation.ARRAY)).isEqualTo(ops.get(1).allResults());
    }

    @Test
    void runningStatisticsKeepTheirValue() {
        Message norm = op("batch_norm", "X=x Mean=mean", "Y=x MeanOut=mean");
        Program program = read(block(scalars("x", "mean"), List.of(feed("x", 0), feed("mean", 1), norm, norm)));
        assertThat(program.operations().get(1).operand("Mean"))
                .containsExactly(program.inputs().get(1).variable());
    }

    @Test
    void aBlocksOwnVariableHidesAnOuterOne() {
        Program program = read(
                block(
                        scalars("x", "y", "t"),
                        List.of(
                                feed("x", 0),
                                constant("t", 1),
                                op("conditional_block", "Cond=x", "", subBlock(1)),
                                fetch("t", 0),
                                fetch("y", 1))),
                block(scalars("t"), List.of(constant("t", 2), op("assign", "X=t", "Out=y"))));
        assertThat(Arithmetic.run(program, Map.of("x", 1.0))).containsExactly(1.0, 2.0);
        assertThat(Arithmetic.run(program, Map.of("x", 0.0))).containsExactly(1.0, Double.NaN);
    }

    @Test
    void refusesABlockThatHoldsItself() {
        Message loop = block(scalars("x"), List.of(op("while", "Condition=x", "", subBlock(1))));
        assertRefused(ErrorCode.BAD_PROGRAM, () -> read(loop, loop), "block 1");
    }

    @Test
    void aLongChainNeedsNoDeepStack() {
        List<Message> ops = new ArrayList<>(List.of(feed("x", 0), constant("one", 1)));
        for (int i = 0; i < 20_000; i++) {
            ops.add(binary("elementwise_add", "x", "x", "one"));
        }
        ops.add(fetch("x", 0));
        Program program = Uploads.prepared(uploads.open(Desc.program(block(scalars("x", "one"), ops))));
        assertThat(Arithmetic.run(program, Map.of("x", 0.0))).containsExactly(20_000.0);
    }

    private Program read(Message... blocks) {
        return uploads.open(Desc.program(blocks)).program();
    }
}
