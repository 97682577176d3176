package dev.paddock.engine;

import dev.paddock.tensor.DType;
import java.util.List;

/**
 * An input or output of a model.
 *
 * @param shape -1 stands for a size that may vary
 * @param lodLevels how many levels of sequence offsets go with it, as {@code name.lod}, {@code name.lod.1} and so on
 */
public record TensorSpec(String name, DType dtype, List<Long> shape, int lodLevels) {
    public TensorSpec {
        shape = List.copyOf(shape);
    }
}
