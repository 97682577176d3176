package dev.paddock.kernel;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;

/** Rounds doubles as an element type would, for the steps at which the last bit decides a cell or a comparison. */
enum Precision {
    SINGLE,
    DOUBLE;

    static Precision of(Tensor tensor) {
        return tensor.dtype() == DType.FLOAT64 ? DOUBLE : SINGLE;
    }

    double round(double value) {
        return this == SINGLE ? (float) value : value;
    }
}
