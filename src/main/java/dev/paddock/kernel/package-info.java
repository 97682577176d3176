/** The plain kernel of each core operator: for folding, for the long tail, and as the reference for fast ones. */
@NullMarked
package dev.paddock.kernel;

import org.jspecify.annotations.NullMarked;
