package dev.paddock.api;

import dev.paddock.error.ErrorCode;

/** What another transport needs to report an error as REST does. */
public final class Failures {
    private Failures() {}

    public static int httpStatusOf(ErrorCode code) {
        return ErrorReplies.statusOf(code).value();
    }
}
