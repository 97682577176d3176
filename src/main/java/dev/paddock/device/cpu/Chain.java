package dev.paddock.device.cpu;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Fused;
import dev.paddock.graph.Op;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The steps of a {@link Fused} node as a short program of vector loops, with common pairs of steps merged into one. */
final class Chain {
    /** Reads {@code sources} and writes {@code target}, numbered as the registers of {@link Fused}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Instruction(Loop loop, int[] sources, float first, float second, int target) {}

    private static final Set<UnaryFn> UNARY = EnumSet.of(
            UnaryFn.NEG,
            UnaryFn.ABS,
            UnaryFn.RELU,
            UnaryFn.SQRT,
            UnaryFn.ROUND_EVEN,
            UnaryFn.EXP,
            UnaryFn.SIGMOID,
            UnaryFn.SILU,
            UnaryFn.TANH,
            UnaryFn.ERF,
            UnaryFn.GELU,
            UnaryFn.HARDSWISH);
    private static final Set<BinaryFn> BINARY = EnumSet.of(
            BinaryFn.ADD, BinaryFn.SUB, BinaryFn.MUL, BinaryFn.DIV, BinaryFn.MAX, BinaryFn.MIN, BinaryFn.GATE);

    /** The register of the first operand: 1 after a head, else 0. */
    final int firstOperand;

    final int firstResult;
    final Instruction[] instructions;

    /** For each register, its value if it is a constant of one element. */
    private final @Nullable Float[] scalars;

    private final BitSet read = new BitSet();
    /** The epilogue of every run, if all the operands are part of the instructions, and none can change the shape. */
    final @Nullable Epilogue unchanging;

    private final int[] readCounts;
    private final List<Instruction> program = new ArrayList<>();

    Chain(Fused fused, List<Value> operands) {
        firstOperand = fused.head() == null ? 0 : 1;
        firstResult = firstOperand + operands.size();
        readCounts = new int[firstResult + fused.steps().size()];
        scalars = new Float[readCounts.length];
        for (int i = 0; i < operands.size(); i++) {
            Value operand = operands.get(i);
            if (operand.isConstant() && operand.type().elementCount().is(1)) {
                scalars[firstOperand + i] = (float) operand.constant().getDouble(0);
            }
        }
        fused.steps().forEach(step -> step.registers().forEach(register -> readCounts[register]++));
        for (int i = 0; i < fused.steps().size(); i++) {
            append(translate(fused.steps().get(i), firstResult + i));
        }
        instructions = program.toArray(new Instruction[0]);
        program.forEach(instruction -> Arrays.stream(instruction.sources()).forEach(read::set));
        boolean selfContained = IntStream.range(0, operands.size())
                .allMatch(i -> scalars[firstOperand + i] != null
                        && !read.get(firstOperand + i)
                        && operands.get(i).rank() <= 1);
        unchanging = selfContained ? Epilogue.withoutOperands(this) : null;
    }

    static boolean supports(Op op) {
        return (op instanceof ElementOps.Unary unary && UNARY.contains(unary.fn()))
                || (op instanceof ElementOps.Binary binary && BINARY.contains(binary.fn()));
    }

    boolean isOneStepOnHead() {
        return firstOperand == 1
                && instructions.length == 1
                && instructions[0].sources().length == 1
                && instructions[0].sources()[0] == 0;
    }

    int registerCount() {
        return readCounts.length;
    }

    /** Whether an instruction reads the register; a scalar is usually part of the instruction instead. */
    boolean reads(int register) {
        return read.get(register);
    }

    private Instruction translate(Fused.Step step, int target) {
        int x = step.registers().get(0);
        if (step.op() instanceof ElementOps.Unary unary) {
            // Only hardswish takes the scalars, as a factor and a term.
            return new Instruction(Loop.valueOf(unary.fn().name()), new int[] {x}, 1 / 6f, -0f, target);
        }
        BinaryFn fn = ((ElementOps.Binary) step.op()).fn();
        int y = step.registers().get(1);
        boolean scalarSecond = scalars[y] != null;
        Float constant = scalars[scalarSecond ? y : x];
        if (constant == null || fn == BinaryFn.DIV || fn == BinaryFn.GATE) {
            return new Instruction(Loop.valueOf(fn.name()), new int[] {x, y}, 0, 0, target);
        }
        int[] source = {scalarSecond ? x : y};
        // -0 is the term that changes nothing, not even a zero's sign.
        return switch (fn) {
            case MUL -> new Instruction(Loop.AFFINE, source, constant, -0f, target);
            case ADD -> new Instruction(Loop.AFFINE, source, 1, constant, target);
            case SUB ->
                new Instruction(
                        Loop.AFFINE, source, scalarSecond ? 1 : -1, scalarSecond ? -constant : constant, target);
            case MAX -> new Instruction(Loop.CLAMP, source, constant, Float.POSITIVE_INFINITY, target);
            default -> new Instruction(Loop.CLAMP, source, Float.NEGATIVE_INFINITY, constant, target);
        };
    }

    private void append(Instruction next) {
        Instruction last = program.isEmpty() ? null : program.get(program.size() - 1);
        boolean feeds = last != null
                && readCounts[last.target()] == 1
                && Arrays.stream(next.sources()).anyMatch(source -> source == last.target());
        Instruction merged = last != null && feeds ? merge(last, next) : null;
        if (merged == null) {
            program.add(next);
        } else {
            program.set(program.size() - 1, merged);
        }
    }

    private static @Nullable Instruction merge(Instruction last, Instruction next) {
        int[] sources = last.sources();
        if (next.loop() == Loop.AFFINE && last.loop() == Loop.AFFINE && next.first() == 1 && last.second() == 0) {
            return new Instruction(Loop.AFFINE, sources, last.first(), last.second() + next.second(), next.target());
        } else if (next.loop() == Loop.AFFINE && last.loop() == Loop.HARDSWISH && Float.isFinite(next.first())) {
            return new Instruction(
                    Loop.HARDSWISH,
                    sources,
                    last.first() * next.first(),
                    last.second() * next.first() + next.second(),
                    next.target());
        } else if (next.loop() == Loop.CLAMP && last.loop() == Loop.CLAMP && next.first() == Float.NEGATIVE_INFINITY) {
            return new Instruction(
                    Loop.CLAMP, sources, last.first(), Math.min(last.second(), next.second()), next.target());
        } else if (next.loop() == Loop.RELU && last.loop() == Loop.ADD) {
            return new Instruction(Loop.ADD_RELU, sources, 0, 0, next.target());
        } else if (next.loop() == Loop.ADD && last.loop() == Loop.MUL) {
            int term = next.sources()[next.sources()[0] == last.target() ? 1 : 0];
            return new Instruction(Loop.MUL_ADD, new int[] {sources[0], sources[1], term}, 0, 0, next.target());
        }
        return null;
    }
}
