/** The core operators, their type and shape rules, and the builder that joins them into graphs. */
@NullMarked
package dev.paddock.graph;

import org.jspecify.annotations.NullMarked;
