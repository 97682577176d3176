/** Element types and dense tensors. Part of the public API. */
@NullMarked
package dev.paddock.tensor;

import org.jspecify.annotations.NullMarked;
