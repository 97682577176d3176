/** Pictures and text to tensors, and tensors to answers. */
@NullMarked
package dev.paddock.task;

import org.jspecify.annotations.NullMarked;
