/** The protocol's messages, generated from {@code src/main/proto}. */
@NullMarked
package dev.paddock.api.proto;

import org.jspecify.annotations.NullMarked;
