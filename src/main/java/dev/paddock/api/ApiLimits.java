package dev.paddock.api;

import java.time.Duration;

/** The most that one request may bring, and how long a body that is held in memory may take to arrive. */
public record ApiLimits(long requestBytes, long uploadBytes, int uploadFiles, Duration bodyTime) {}
