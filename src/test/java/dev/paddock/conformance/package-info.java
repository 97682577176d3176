/** Runs saved models through the public API, and compares their answers with those recorded from Paddle. */
@NullMarked
package dev.paddock.conformance;

import org.jspecify.annotations.NullMarked;
