/** Classification, object detection and segmentation. */
@NullMarked
package dev.paddock.task.vision;

import org.jspecify.annotations.NullMarked;
