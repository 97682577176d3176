package dev.paddock.graph;

import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** A set of element types that an operator takes. */
public enum Domain {
    ANY(dtype -> !dtype.isComplex()),
    NUMBER(dtype -> dtype.isFloat() || dtype.isInteger()),
    /** Floats, int32 and int64. */
    WIDE_NUMBER(dtype -> dtype.isFloat() || Type.isIndex(dtype)),
    FLOAT(DType::isFloat),
    INTEGER(DType::isInteger),
    BITS(dtype -> dtype.isInteger() || dtype == DType.BOOL),
    INDEX(Type::isIndex);

    @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
    private final Predicate<DType> members;

    Domain(Predicate<DType> members) {
        this.members = members;
    }

    /** Refuses a type outside the set; {@code role} names the operand, as in "the index". */
    public void check(Type type, String role) {
        if (type.isArray() || !members.test(type.dtype())) {
            List<DType> allowed = Arrays.stream(DType.values()).filter(members).toList();
            throw new OperandException("%s is %s, but must have one of the types %s", role, type, allowed);
        }
    }

    public static void checkSame(Type first, Type second) {
        if (first.dtype() != second.dtype()) {
            throw new OperandException("%s and %s must have the same element type", first, second);
        }
    }
}
