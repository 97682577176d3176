/** The Paddle-level IR, its verifier, and surgery on it. */
@NullMarked
package dev.paddock.program;

import org.jspecify.annotations.NullMarked;
