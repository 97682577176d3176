/** The back end for NVIDIA GPUs. */
@NullMarked
package dev.paddock.device.cuda;

import org.jspecify.annotations.NullMarked;
