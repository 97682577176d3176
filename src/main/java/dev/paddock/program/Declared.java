package dev.paddock.program;

import dev.paddock.tensor.DType;
import java.util.List;

/** A value's type as the file states it. Only an input's is enforced: published files misstate the others. */
public sealed interface Declared {
    /** A dense tensor. A size of -1 is dynamic. */
    record Dense(DType dtype, List<Long> dims, int lodLevels) implements Declared {}

    /** A list whose length is fixed by the program: PIR's vector type. */
    record Tuple(List<Declared> elements) implements Declared {}

    /** A tensor array, which grows at run time. */
    record TensorArray(DType dtype) implements Declared {}

    /** Anything else, such as a sparse tensor or a scope. It is refused only if the pruned program needs it. */
    record Opaque(String description) implements Declared {}
}
