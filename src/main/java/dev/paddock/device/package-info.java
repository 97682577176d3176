/** What a back end must provide. */
@NullMarked
package dev.paddock.device;

import org.jspecify.annotations.NullMarked;
