package dev.paddock.task.ocr;

/** A pixel's place; y grows downwards. */
public record Point(int x, int y) {}
