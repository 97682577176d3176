package dev.paddock.metrics;

import dev.paddock.error.ErrorCode;
import java.util.Locale;

/** How a request ended. */
public enum Outcome {
    SUCCESS,
    /** The sender's fault. */
    REFUSED,
    OVERLOADED,
    TIMEOUT,
    /** The server's fault, as when the version would not load. */
    ERROR;

    static Outcome of(ErrorCode code) {
        if (code == ErrorCode.OVERLOADED) {
            return OVERLOADED;
        }
        if (code == ErrorCode.DEADLINE_EXCEEDED) {
            return TIMEOUT;
        }
        return code.fault() == ErrorCode.Fault.USER ? REFUSED : ERROR;
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
