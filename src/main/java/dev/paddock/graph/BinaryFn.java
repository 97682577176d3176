package dev.paddock.graph;

/** A function of two elements of one type. Integers wrap, and dividing one by zero is refused. */
public enum BinaryFn {
    ADD(Domain.ANY),
    SUB(Domain.ANY),
    MUL(Domain.ANY),
    /** Integers are cut toward zero. */
    DIV(Domain.ANY),
    FLOOR_DIV(Domain.NUMBER),
    /** The result has the divisor's sign. */
    MOD(Domain.NUMBER),
    POW(Domain.NUMBER),
    /** NaN wins, here and in {@link #MIN}. */
    MAX(Domain.ANY),
    MIN(Domain.ANY),
    /** Logical on booleans and bitwise on integers, as are {@link #OR} and {@link #XOR}. */
    AND(Domain.BITS),
    OR(Domain.BITS),
    XOR(Domain.BITS),
    EQUAL(Domain.ANY),
    NOT_EQUAL(Domain.ANY),
    LESS(Domain.ANY),
    LESS_EQUAL(Domain.ANY),
    /** A count that is negative, or the width or more, shifts every bit out; so too in the other shifts. */
    SHIFT_LEFT(Domain.INTEGER),
    /** Copies the sign bit. */
    SHIFT_RIGHT(Domain.INTEGER),
    SHIFT_RIGHT_LOGICAL(Domain.INTEGER),
    ATAN2(Domain.FLOAT),
    COPY_SIGN(Domain.FLOAT),
    /** The first where the second is above zero, and 0 elsewhere. Gradients mask with it. */
    GATE(Domain.FLOAT),
    NEXT_AFTER(Domain.FLOAT),
    /** The regularised upper incomplete gamma function Q(a, x). */
    GAMMA_Q(Domain.FLOAT),
    /** The Hurwitz zeta function: the sum over k from 0 of (k + second) to the power of -first. */
    ZETA(Domain.FLOAT);

    private final Domain domain;

    BinaryFn(Domain domain) {
        this.domain = domain;
    }

    Domain domain() {
        return domain;
    }

    public boolean isComparison() {
        return this == EQUAL || this == NOT_EQUAL || this == LESS || this == LESS_EQUAL;
    }
}
