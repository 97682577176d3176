package dev.paddock.device.cpu;

/** The right sides of matrix products, as {@link Panels} packs them: {@code size} floats of an array, from {@code at} on. */
@SuppressWarnings("ArrayRecordComponent")
record Packed(float[] array, int at, int size) {}
