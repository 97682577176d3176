/** The commands, and the wiring of the server. */
@NullMarked
package dev.paddock.cli;

import org.jspecify.annotations.NullMarked;
