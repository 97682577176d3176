/** Finding and reading text: the two tasks, and the pipeline that joins them. */
@NullMarked
package dev.paddock.task.ocr;

import org.jspecify.annotations.NullMarked;
