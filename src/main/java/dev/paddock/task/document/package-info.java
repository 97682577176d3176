/** Files of several pages, as pictures. */
@NullMarked
package dev.paddock.task.document;

import org.jspecify.annotations.NullMarked;
