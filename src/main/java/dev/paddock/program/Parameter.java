package dev.paddock.program;

import dev.paddock.tensor.Tensor;
import java.util.function.Supplier;

/**
 * A stored weight, by reference.
 *
 * @param variable the value that it defines, whose type is {@link Declared.Dense} and is that of the stored record
 * @param data reads the file afresh on each call. A complex parameter comes as reals, with a last axis of 2
 */
public record Parameter(String name, Variable variable, Supplier<Tensor> data) {}
