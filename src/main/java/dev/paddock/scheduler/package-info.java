/** Queues and admission: which run goes on a device next. */
@NullMarked
package dev.paddock.scheduler;

import org.jspecify.annotations.NullMarked;
