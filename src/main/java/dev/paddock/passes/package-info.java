/** Rewrites that make a graph faster without changing what it computes. */
@NullMarked
package dev.paddock.passes;

import org.jspecify.annotations.NullMarked;
