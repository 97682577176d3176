package dev.paddock.engine;

import dev.paddock.tensor.Tensor;

/** An output of a run. */
public record NamedTensor(String name, Tensor tensor) {}
