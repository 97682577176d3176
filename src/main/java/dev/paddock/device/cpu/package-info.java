/** The CPU back end: it runs a graph step by step, on vector kernels where it has them. */
@NullMarked
package dev.paddock.device.cpu;

import org.jspecify.annotations.NullMarked;
