/** Lowerings from Paddle's operators to the core ones, a file for each family. */
@NullMarked
package dev.paddock.ops;

import org.jspecify.annotations.NullMarked;
