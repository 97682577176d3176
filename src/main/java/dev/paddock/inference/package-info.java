/** Which version answers: loading, leases and routing. */
@NullMarked
package dev.paddock.inference;

import org.jspecify.annotations.NullMarked;
