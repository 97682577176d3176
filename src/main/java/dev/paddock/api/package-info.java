/** The HTTP routes: model management and the Open Inference Protocol. */
@NullMarked
package dev.paddock.api;

import org.jspecify.annotations.NullMarked;
