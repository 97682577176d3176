/** Micrometer meters, attached through listeners. */
@NullMarked
package dev.paddock.metrics;

import org.jspecify.annotations.NullMarked;
