package dev.paddock.engine;

import dev.paddock.tensor.DType;
import java.util.List;

/**
 * A parameter, as it is stored. The real and imaginary parts of a complex one count as separate numbers.
 *
 * @param used whether the outputs need it
 * @param min of the finite numbers, as are {@code max} and {@code mean}; NaN if there are none
 * @param nonFinite how many are NaN or infinite
 * @param histogram how many finite numbers lie in each of some equal steps from {@code min} to {@code max}
 */
public record ParameterSummary(
        String name,
        DType dtype,
        List<Long> shape,
        boolean used,
        double min,
        double max,
        double mean,
        long nonFinite,
        List<Long> histogram) {}
