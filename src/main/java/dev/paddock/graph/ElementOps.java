package dev.paddock.graph;

import dev.paddock.tensor.DType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Operators that work element by element. Operands broadcast as in NumPy. */
public final class ElementOps {
    private ElementOps() {}

    /** Marks an operator each of whose output elements depends only on the input elements at the same place. */
    public interface Elementwise extends Op.Single {}

    public record Unary(UnaryFn fn) implements Elementwise {
        @Override
        public Type inferOne(List<Type> in) {
            fn.domain().check(in.get(0), "the operand");
            return in.get(0).withoutContents();
        }
    }

    public record Binary(BinaryFn fn) implements Elementwise {
        @Override
        public Type inferOne(List<Type> in) {
            Type a = in.get(0);
            Type b = in.get(1);
            fn.domain().check(a, "the operand");
            Domain.checkSame(a, b);
            Type result = broadcast(fn.isComparison() ? DType.BOOL : a.dtype(), in);
            List<Dim> left = a.contents();
            List<Dim> right = b.contents();
            if (left == null || right == null || fn.isComparison()) {
                return result;
            }
            return result.withContents(IntStream.range(
                            0, (int) result.elementCount().value())
                    .mapToObj(i -> follow(left.get(i % left.size()), right.get(i % right.size())))
                    .toList());
        }

        /** Two known operands are left to the kernel, so that overflow and division by zero are its business. */
        private Dim follow(Dim a, Dim b) {
            boolean modest = Stream.of(a, b).allMatch(dim -> dim.isSize() && (!dim.isKnown() || dim.value() < 1 << 15));
            if (!modest) {
                return Dim.anyInteger();
            }
            return switch (fn) {
                case ADD -> a.plus(b);
                case MUL -> a.times(b);
                case DIV, FLOOR_DIV -> a.dividedBy(b);
                default -> Dim.anyInteger();
            };
        }
    }

    /** Takes a condition, the values where it holds, and the values where it does not. */
    public record Select() implements Elementwise {
        @Override
        public Type inferOne(List<Type> in) {
            OperandException.require(in.get(0).dtype() == DType.BOOL, "the condition is %s, not bool", in.get(0));
            Domain.checkSame(in.get(1), in.get(2));
            return broadcast(in.get(1).dtype(), in);
        }
    }

    /** Floats become integers by cutting toward zero, integers wrap, and anything but zero is true. */
    public record Cast(DType dtype) implements Elementwise {
        @Override
        public Type inferOne(List<Type> in) {
            Type result = in.get(0).withDType(dtype);
            Domain.ANY.check(result, "the result");
            List<Dim> contents = in.get(0).contents();
            boolean fits = contents != null
                    && contents.stream()
                            .allMatch(dim -> dim.isKnown() ? dim.value() == (int) dim.value() : dim.isSize());
            return fits ? result.withContents(contents) : result;
        }
    }

    public static Type broadcast(DType dtype, List<Type> operands) {
        List<Dim> dims = List.of();
        for (Type operand : operands) {
            if (!operand.hasRank()) {
                return Type.unranked(dtype);
            }
            dims = broadcast(dims, operand.dims());
        }
        return Type.of(dtype, dims);
    }

    public static List<Dim> broadcast(List<Dim> a, List<Dim> b) {
        Dim[] dims = new Dim[Math.max(a.size(), b.size())];
        for (int back = 1; back <= dims.length; back++) {
            Dim x = back <= a.size() ? a.get(a.size() - back) : Dim.ONE;
            Dim y = back <= b.size() ? b.get(b.size() - back) : Dim.ONE;
            if (x.is(1) || y.is(1) || x.equals(y)) {
                dims[dims.length - back] = x.is(1) ? y : x;
            } else if (x.contradicts(y)) {
                throw new OperandException("the shapes %s and %s do not broadcast", a, b);
            } else {
                dims[dims.length - back] = x.isKnown() ? x : y.isKnown() ? y : Dim.unknown();
            }
        }
        return List.of(dims);
    }
}
