/** Decoding, resizing, normalising and drawing on pictures. */
@NullMarked
package dev.paddock.task.picture;

import org.jspecify.annotations.NullMarked;
