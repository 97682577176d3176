package dev.paddock.api;

import java.time.Duration;

/** The most that one request may bring. */
public record ApiLimits(long requestBytes, long uploadBytes, int uploadFiles, Duration bodyTime) {
    public ApiLimits(long requestBytes, long uploadBytes, int uploadFiles) {
        this(requestBytes, uploadBytes, uploadFiles, Duration.ofMinutes(5));
    }
}
