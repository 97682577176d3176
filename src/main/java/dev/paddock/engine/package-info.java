/** The library's front door: load a saved model and run it. Part of the public API. */
@NullMarked
package dev.paddock.engine;

import org.jspecify.annotations.NullMarked;
