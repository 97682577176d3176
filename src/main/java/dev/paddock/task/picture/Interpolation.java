package dev.paddock.task.picture;

/** OpenCV's ways to resize, in the order of its numbers for them, then Pillow's, which smooth as they shrink. */
public enum Interpolation {
    NEAREST,
    LINEAR,
    CUBIC,
    AREA,
    LANCZOS,
    PIL_NEAREST,
    PIL_LINEAR,
    PIL_CUBIC,
    PIL_BOX,
    PIL_LANCZOS
}
