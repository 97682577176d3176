package dev.paddock.graph;

/** A function of one element. */
public enum UnaryFn {
    NEG(Domain.NUMBER),
    ABS(Domain.NUMBER),
    SIGN(Domain.NUMBER),
    RELU(Domain.NUMBER),
    FLOOR(Domain.NUMBER),
    CEIL(Domain.NUMBER),
    TRUNC(Domain.NUMBER),
    /** Halves go to the even neighbour. */
    ROUND_EVEN(Domain.NUMBER),
    /** Halves go away from zero. */
    ROUND_AWAY(Domain.NUMBER),
    /** Logical on booleans, bitwise on integers. */
    NOT(Domain.BITS),
    SQRT(Domain.FLOAT),
    EXP(Domain.FLOAT),
    EXPM1(Domain.FLOAT),
    LOG(Domain.FLOAT),
    LOG1P(Domain.FLOAT),
    SIN(Domain.FLOAT),
    COS(Domain.FLOAT),
    TANH(Domain.FLOAT),
    ERF(Domain.FLOAT),
    SIGMOID(Domain.FLOAT),
    /** x · sigmoid(x). */
    SILU(Domain.FLOAT),
    /** x · clip(x / 6 + 1/2, 0, 1). */
    HARDSWISH(Domain.FLOAT),
    /** x · Φ(x), exactly. */
    GELU(Domain.FLOAT),
    TAN(Domain.FLOAT),
    ASIN(Domain.FLOAT),
    ACOS(Domain.FLOAT),
    ATAN(Domain.FLOAT),
    SINH(Domain.FLOAT),
    COSH(Domain.FLOAT),
    ASINH(Domain.FLOAT),
    ACOSH(Domain.FLOAT),
    ATANH(Domain.FLOAT),
    LOG2(Domain.FLOAT),
    LOG10(Domain.FLOAT),
    ERFINV(Domain.FLOAT),
    /** The logarithm of the gamma function's magnitude. */
    LGAMMA(Domain.FLOAT),
    DIGAMMA(Domain.FLOAT),
    /** The modified Bessel function of the first kind and order 0, times exp(-|x|). */
    I0E(Domain.FLOAT),
    /** The same of order 1. */
    I1E(Domain.FLOAT);

    private final Domain domain;

    UnaryFn(Domain domain) {
        this.domain = domain;
    }

    Domain domain() {
        return domain;
    }
}
