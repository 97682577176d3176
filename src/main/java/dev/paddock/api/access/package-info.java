/** Who may do what, whatever carries the request: keys, tokens, roles, origins and the audit log. */
@NullMarked
package dev.paddock.api.access;

import org.jspecify.annotations.NullMarked;
