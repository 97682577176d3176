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
    LESS_EQUAL(Domain.ANY);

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
