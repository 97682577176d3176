/** Finds a model among files and archives, and reads and writes Paddle's file formats. */
@NullMarked
package dev.paddock.format;

import org.jspecify.annotations.NullMarked;
