package dev.paddock.kernel;

import dev.paddock.graph.ControlOps;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Fused;
import dev.paddock.graph.OperandException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** Element-wise kernels. Each loads a chunk of its operands into wide buffers, and rounds once on storing. */
final class ElementKernels {
    private static final int ELEMENT_COST = 8;

    private ElementKernels() {}

    static void register(Kernels table) {
        table.add(ElementOps.Unary.class, (op, call) -> {
            DType dtype = call.input(0).dtype();
            if (dtype.isFloat()) {
                mapFloats(call, ScalarMath.onFloats(op.fn()));
            } else {
                mapIntegers(call, ScalarMath.onIntegers(op.fn(), dtype));
            }
        });
        table.add(ElementOps.Cast.class, (op, call) -> cast(call));
        table.add(ElementOps.Binary.class, ElementKernels::binary);
        table.add(ElementOps.Select.class, (op, call) -> select(call));
        table.add(Fused.class, ElementKernels::fused);
        table.add(ControlOps.Assert.class, (op, call) -> {
            for (int i = 0; i < call.input(0).size(); i++) {
                OperandException.require(call.input(0).getLong(i) != 0, "%s", op.complaint());
            }
        });
    }

    private static void mapFloats(Call call, DoubleUnaryOperator fn) {
        Tensor x = call.input(0);
        Tensor out = call.blankOutput();
        call.parallel(out.size(), ELEMENT_COST, (from, to) -> {
            double[] buffer = new double[Math.min(Elements.CHUNK, to - from)];
            for (int at = from; at < to; at += buffer.length) {
                int count = Math.min(buffer.length, to - at);
                Elements.read(x, at, buffer, count);
                for (int i = 0; i < count; i++) {
                    buffer[i] = fn.applyAsDouble(buffer[i]);
                }
                Elements.write(buffer, out, at, count);
            }
        });
    }

    private static void mapIntegers(Call call, LongUnaryOperator fn) {
        Tensor x = call.input(0);
        Tensor out = call.blankOutput();
        call.parallel(out.size(), ELEMENT_COST, (from, to) -> {
            long[] buffer = new long[Math.min(Elements.CHUNK, to - from)];
            for (int at = from; at < to; at += buffer.length) {
                int count = Math.min(buffer.length, to - at);
                Elements.read(x, at, buffer, count);
                for (int i = 0; i < count; i++) {
                    buffer[i] = fn.applyAsLong(buffer[i]);
                }
                Elements.write(buffer, out, at, count);
            }
        });
    }

    /** Casts have loops of their own, without a call for each element, since whole images go through them. */
    private static void cast(Call call) {
        Tensor x = call.input(0);
        Tensor out = call.blankOutput();
        call.parallel(out.size(), 1, (from, to) -> {
            int length = Math.min(Elements.CHUNK, to - from);
            if (x.dtype().isFloat()) {
                double[] buffer = new double[length];
                for (int at = from; at < to; at += length) {
                    Elements.read(x, at, buffer, Math.min(length, to - at));
                    Elements.write(buffer, out, at, Math.min(length, to - at));
                }
            } else {
                long[] buffer = new long[length];
                for (int at = from; at < to; at += length) {
                    Elements.read(x, at, buffer, Math.min(length, to - at));
                    Elements.write(buffer, out, at, Math.min(length, to - at));
                }
            }
        });
    }

    /** An operand in the output's shape, or a single element, which is read with a step of 0. */
    private static Tensor spread(Call call, int index, Tensor out) {
        Tensor operand = call.input(index);
        return operand.size() == 1 ? operand : Strided.broadcast(call, operand, out.shape());
    }

    private static int step(Tensor operand) {
        return operand.size() == 1 ? 0 : 1;
    }

    private static void binary(ElementOps.Binary op, Call call) {
        Tensor out = call.blankOutput();
        Tensor a = spread(call, 0, out);
        Tensor b = spread(call, 1, out);
        int stepA = step(a);
        int stepB = step(b);
        if (a.dtype().isFloat()) {
            DoubleBinaryOperator fn = ScalarMath.onFloats(op.fn(), a.dtype());
            call.parallel(out.size(), ELEMENT_COST, (from, to) -> {
                for (int i = from; i < to; i++) {
                    out.setDouble(i, fn.applyAsDouble(a.getDouble(i * stepA), b.getDouble(i * stepB)));
                }
            });
        } else {
            LongBinaryOperator fn = ScalarMath.onIntegers(op.fn(), a.dtype());
            call.parallel(out.size(), ELEMENT_COST, (from, to) -> {
                for (int i = from; i < to; i++) {
                    out.setLong(i, fn.applyAsLong(a.getLong(i * stepA), b.getLong(i * stepB)));
                }
            });
        }
    }

    private static void select(Call call) {
        Tensor out = call.blankOutput();
        byte[] holds =
                (byte[]) Strided.broadcast(call, call.input(0), out.shape()).array();
        Tensor ifTrue = spread(call, 1, out);
        Tensor ifFalse = spread(call, 2, out);
        if (out.array() instanceof float[] floats) {
            float[] yes = ifTrue.floats();
            float[] no = ifFalse.floats();
            int yesStep = step(ifTrue);
            int noStep = step(ifFalse);
            call.parallel(out.size(), 1, (from, to) -> {
                for (int i = from; i < to; i++) {
                    floats[i] = holds[i] != 0 ? yes[i * yesStep] : no[i * noStep];
                }
            });
            return;
        }
        call.parallel(out.size(), ELEMENT_COST / 2, (from, to) -> {
            int start = from;
            while (start < to) {
                int end = start + 1;
                while (end < to && holds[end] == holds[start]) {
                    end++;
                }
                Tensor chosen = holds[start] != 0 ? ifTrue : ifFalse;
                Strided.line(chosen.array(), start * step(chosen), step(chosen), out.array(), start, 1, end - start);
                start = end;
            }
        });
    }

    private static void fused(Fused op, Call call) {
        List<Tensor> inputs = call.inputs();
        List<Tensor> registers = new ArrayList<>();
        if (op.head() != null) {
            registers.add(call.run(op.head(), inputs.subList(0, op.headInputs()).toArray(new Tensor[0])));
        }
        registers.addAll(inputs.subList(op.headInputs(), inputs.size()));
        for (Fused.Step step : op.steps()) {
            registers.add(call.run(
                    step.op(), step.registers().stream().map(registers::get).toArray(Tensor[]::new)));
        }
        call.setOutput(0, registers.get(registers.size() - 1));
    }
}
