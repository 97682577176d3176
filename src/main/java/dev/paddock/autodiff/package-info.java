/** Reverse-mode differentiation of graphs, by one rule for each core operator. */
@NullMarked
package dev.paddock.autodiff;

import org.jspecify.annotations.NullMarked;
