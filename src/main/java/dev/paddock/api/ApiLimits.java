package dev.paddock.api;

/** The most that one request may bring. */
public record ApiLimits(long requestBytes, long uploadBytes, int uploadFiles) {}
