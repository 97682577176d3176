/** Coded errors. Part of the public API. */
@NullMarked
package dev.paddock.error;

import org.jspecify.annotations.NullMarked;
