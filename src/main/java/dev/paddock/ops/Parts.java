package dev.paddock.ops;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/** Which parts an operand has. Operands that meet in a branch, a loop or an array must be given the same. */
record Parts(boolean complex, int levels) {
    static Parts of(Operand operand) {
        return new Parts(operand.isComplex(), operand.lod().size());
    }

    Parts union(Parts other) {
        return new Parts(complex || other.complex, Math.max(levels, other.levels));
    }

    /** Adds the parts that an operand lacks. A level of offsets that it never had is an empty vector. */
    Operand fit(Operand operand) {
        Value value = operand.value();
        Builder builder = value.builder();
        boolean array = value.type().isArray();
        Value imaginary = operand.imaginary();
        if (complex && imaginary == null) {
            OperandException.require(array, "a value is sometimes real and sometimes complex");
            imaginary = builder.apply(new ArrayOps.Create(value.dtype()));
        }
        List<Value> lod = new ArrayList<>(operand.lod());
        while (lod.size() < levels) {
            lod.add(array ? builder.apply(new ArrayOps.Create(DType.INT64)) : builder.vector());
        }
        return new Operand(value, imaginary, List.copyOf(lod));
    }
}
