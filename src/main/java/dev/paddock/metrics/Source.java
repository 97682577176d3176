package dev.paddock.metrics;

/** A version on a device, as its meters are labelled. */
public record Source(String model, int version, String device) {}
