package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A chain bound to the tensors of one run. A kernel calls it on each stretch of output while that is still in the cache,
 * and it runs each instruction over a block at a time. The ragged end goes through the same vector loops, so an element's
 * bits do not depend on where it lies.
 */
final class Epilogue {
    private static final AtomicLong NEXT_ID = new AtomicLong();

    /** Leaves the head's values as they are. */
    static final Epilogue NONE = new Epilogue(null, new Spread[0]);

    private static final int BLOCK = 1024;

    /** What a chain reads beside its head's values. */
    sealed interface Operand permits Spread, Streamed {}

    /** An image of the output's shape that is computed as it is read. Each stretch must then lie within one row. */
    record Streamed(Lines image, int branch) implements Operand {}

    /** A thread's buffers for results and for broadcast operands, and where each register currently is. */
    static final class Registers {
        private float[][] buffers = {};
        private float[][] arrays = {};
        private int[] offsets = {};
        /** The start of the run whose pattern a buffer holds, or -1. */
        private int[] patterns = {};

        private long owner;

        /** A helper thread may serve another run between two jobs of one kernel, which overwrites the patterns. */
        private void reserve(long epilogue, int count) {
            if (buffers.length < count) {
                buffers = new float[count][2 * BLOCK + LANES];
                arrays = new float[count][];
                offsets = new int[count];
                patterns = new int[count];
            }
            if (owner != epilogue) {
                owner = epilogue;
                Arrays.fill(patterns, -1);
            }
        }

        private void point(int register, float[] array, int offset) {
            arrays[register] = array;
            offsets[register] = offset;
        }
    }

    private final long id = NEXT_ID.incrementAndGet();
    private final @Nullable Chain chain;
    private final Operand[] operands;

    Epilogue(@Nullable Chain chain, Operand[] operands) {
        this.chain = chain;
        this.operands = operands;
    }

    static Epilogue withoutOperands(Chain chain) {
        return new Epilogue(chain, new Spread[0]);
    }

    static Epilogue of(Chain chain, List<Tensor> operands, int[] out) {
        if (chain.unchanging != null) {
            return chain.unchanging;
        }
        Spread[] spreads = new Spread[operands.size()];
        for (int i = 0; i < spreads.length; i++) {
            spreads[i] = new Spread(operands.get(i), out);
        }
        return new Epilogue(chain, spreads);
    }

    /** Finishes {@code count} elements of {@code target} from {@code at} on, from the head's values, which may be there. */
    void finish(Scratch scratch, float[] head, int headAt, float[] target, int at, int count) {
        finish(scratch, head, headAt, target, at, at, count);
    }

    /** Likewise, for the output's elements from {@code index} on, where {@code target} holds only a part of the output. */
    void finish(Scratch scratch, float[] head, int headAt, float[] target, int at, int index, int count) {
        Chain program = chain;
        if (program == null) {
            if (head != target) {
                System.arraycopy(head, headAt, target, at, count);
            }
            return;
        }
        int whole = count & -LANES;
        if (whole == count && program.isOneStepOnHead()) {
            // Pointing the registers would cost a lone activation more than its arithmetic on a short row.
            Chain.Instruction only = program.instructions[0];
            Simd.map(only.loop(), head, headAt, only.first(), only.second(), target, at, count);
            return;
        }
        Registers registers = scratch.registers;
        registers.reserve(id, program.registerCount());
        for (int done = 0; done < whole; done += BLOCK) {
            int length = Math.min(BLOCK, whole - done);
            locate(program, scratch, head, headAt + done, index + done, length);
            execute(program, registers, target, at + done, length);
        }
        if (whole < count) {
            locate(program, scratch, head, headAt + whole, index + whole, count - whole);
            for (int register = 0; register < Math.max(1, program.firstOperand + operands.length); register++) {
                if (registers.arrays[register] != registers.buffers[register]) {
                    System.arraycopy(
                            registers.arrays[register],
                            registers.offsets[register],
                            registers.buffers[register],
                            2 * BLOCK,
                            count - whole);
                    registers.point(register, registers.buffers[register], 2 * BLOCK);
                }
            }
            float[] last = registers.buffers[program.registerCount() - 1];
            execute(program, registers, last, 0, LANES);
            System.arraycopy(last, 0, target, at + whole, count - whole);
        }
        // The thread must not keep tensors alive.
        Arrays.fill(registers.arrays, 0, program.firstResult, Simd.NONE);
    }

    private void locate(Chain program, Scratch scratch, float[] head, int headAt, int at, int count) {
        Registers registers = scratch.registers;
        registers.point(0, head, headAt);
        for (int i = 0; i < operands.length; i++) {
            int register = program.firstOperand + i;
            if (!(operands[i] instanceof Spread operand)) {
                Streamed streamed = (Streamed) operands[i];
                Lines image = streamed.image();
                registers.point(
                        register, image.fetch(scratch, streamed.branch(), at / image.length, 1, 1), at % image.length);
            } else if (operand.isDense()) {
                registers.point(register, operand.values, at);
            } else if (program.reads(register)) {
                broadcast(operand, registers, register, at, count);
            } else {
                registers.point(register, registers.buffers[register], 0);
            }
        }
    }

    /** A short run is laid out repeatedly once, and then serves every block of its span. */
    private void broadcast(Spread operand, Registers registers, int register, int at, int count) {
        int phase = at % operand.period;
        float[] buffer = registers.buffers[register];
        if (phase + count <= operand.period) {
            registers.point(register, operand.values, operand.runStart(at) + phase);
        } else if (operand.period <= BLOCK && at % operand.span + count <= operand.span) {
            int start = operand.runStart(at);
            if (registers.patterns[register] != start) {
                operand.expand(at - at % operand.span, Math.min(operand.span, BLOCK + operand.period), buffer);
                registers.patterns[register] = start;
            }
            registers.point(register, buffer, phase);
        } else {
            operand.expand(at, count, buffer);
            registers.patterns[register] = -1;
            registers.point(register, buffer, 0);
        }
    }

    private static void execute(Chain program, Registers registers, float[] target, int at, int count) {
        float[][] arrays = registers.arrays;
        int[] offsets = registers.offsets;
        for (int i = 0; i < program.instructions.length; i++) {
            Chain.Instruction step = program.instructions[i];
            int[] sources = step.sources();
            int x = sources[0];
            int y = sources[sources.length / 2];
            int z = sources[sources.length - 1];
            boolean last = i == program.instructions.length - 1;
            float[] result = last ? target : registers.buffers[step.target()];
            step.loop()
                    .run(
                            arrays[x],
                            offsets[x],
                            arrays[y],
                            offsets[y],
                            arrays[z],
                            offsets[z],
                            step.first(),
                            step.second(),
                            result,
                            last ? at : 0,
                            count);
            if (!last) {
                registers.point(step.target(), result, 0);
            }
        }
    }
}
