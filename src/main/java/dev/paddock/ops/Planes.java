package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Op;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Arithmetic on tensors that may be complex. What is real, having no imaginary plane, stays real where it can. */
record Planes(Value re, @Nullable Value imaginary) {
    static Planes real(Value value) {
        return new Planes(value, null);
    }

    static Planes of(Operand operand) {
        return new Planes(operand.value(), operand.imaginary());
    }

    static Planes of(OpContext op, String name) {
        return of(op.operand(name));
    }

    /** From one or two outputs of a core operator. */
    static Planes of(List<Value> planes) {
        return new Planes(planes.get(0), planes.size() > 1 ? planes.get(1) : null);
    }

    static Planes polar(Value length, Value angle) {
        return new Planes(length.mul(angle.map(UnaryFn.COS)), length.mul(angle.map(UnaryFn.SIN)));
    }

    /** Makes this a result, with elements or parts of the type. */
    void setResult(OpContext op, String name, DType dtype) {
        Planes result = cast(dtype);
        op.resultOperands(name, List.of(new Operand(result.re, result.imaginary, List.of())));
    }

    boolean isComplex() {
        return imaginary != null;
    }

    Value im() {
        return imaginary != null ? imaginary : re.literal(0).broadcast(re.shape());
    }

    List<Value> list() {
        return imaginary != null ? List.of(re, imaginary) : List.of(re);
    }

    int count() {
        return isComplex() ? 2 : 1;
    }

    Planes toComplex() {
        return new Planes(re, im());
    }

    /** Applies a linear function. */
    Planes map(UnaryOperator<Value> linear) {
        return new Planes(linear.apply(re), imaginary == null ? null : linear.apply(imaginary));
    }

    Planes cast(DType dtype) {
        return map(plane -> plane.cast(dtype));
    }

    List<Value> apply(Op op) {
        return re.builder().applyAll(op, list());
    }

    Planes conjugate() {
        return new Planes(re, imaginary == null ? null : imaginary.neg());
    }

    Planes transposed() {
        return map(plane -> plane.moveAxis(-1, -2));
    }

    Planes adjoint() {
        return transposed().conjugate();
    }

    Planes timesI() {
        return new Planes(im().neg(), re);
    }

    Planes overI() {
        return new Planes(im(), re.neg());
    }

    Planes add(Planes other) {
        return new Planes(re.add(other.re), isComplex() || other.isComplex() ? im().add(other.im()) : null);
    }

    Planes add(double number) {
        return new Planes(re.add(number), imaginary);
    }

    Planes mul(double number) {
        return map(plane -> plane.mul(number));
    }

    Planes mul(Planes other) {
        return product(other, Value::mul);
    }

    Planes matmul(Planes other) {
        return product(other, Value::matmul);
    }

    private Planes product(Planes other, BinaryOperator<Value> bilinear) {
        if (!isComplex() || !other.isComplex()) {
            return isComplex()
                    ? map(plane -> bilinear.apply(plane, other.re))
                    : other.map(plane -> bilinear.apply(re, plane));
        }
        return new Planes(
                bilinear.apply(re, other.re).sub(bilinear.apply(im(), other.im())),
                bilinear.apply(re, other.im()).add(bilinear.apply(im(), other.re)));
    }

    Planes div(Planes other) {
        Value length = other.isComplex() ? other.abs() : other.re;
        return (other.isComplex() ? mul(other.conjugate().map(plane -> plane.div(length))) : this)
                .map(plane -> plane.div(length));
    }

    Planes reciprocal() {
        return real(re.literal(1)).div(this);
    }

    /** Where the condition holds this, and elsewhere the other. */
    Planes where(Value condition, Planes other) {
        return new Planes(condition.select(re, other.re), condition.select(im(), other.im()));
    }

    Value isZero() {
        return imaginary == null ? re.eq(0) : re.eq(0).and(imaginary.eq(0));
    }

    /** It forms no square of a part, which could overflow. */
    Value abs() {
        if (imaginary == null) {
            return re.abs();
        }
        Value larger = re.abs().max(imaginary.abs());
        Value smaller = re.abs().min(imaginary.abs());
        Value ratio = larger.eq(smaller).select(re.literal(1), smaller.div(larger));
        return larger.mul(ratio.mul(ratio).add(1).sqrt());
    }

    Value angle() {
        return im().map(BinaryFn.ATAN2, re);
    }

    /** The number of length 1 in the same direction, or 0. */
    Planes sign() {
        Value length = isZero().select(re.literal(1), abs());
        return isComplex() ? map(plane -> plane.div(length)) : real(re.map(UnaryFn.SIGN));
    }

    Planes exp() {
        return polar(re.exp(), im());
    }

    Planes log() {
        return new Planes(abs().log(), angle());
    }

    Planes sqrt() {
        Value larger = abs().add(re.abs()).mul(0.5).sqrt();
        Value smaller = larger.eq(0).select(larger, im().abs().div(larger).mul(0.5));
        return new Planes(
                re.ge(0).select(larger, smaller),
                re.ge(0).select(smaller, larger).map(BinaryFn.COPY_SIGN, im()));
    }
}
