package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;

/** What another transport needs to report an error as REST does. */
public final class Failures {
    private Failures() {}

    public static String textOf(PaddockException error) {
        return error.detail() + " " + error.remedy();
    }

    public static int httpStatusOf(ErrorCode code) {
        return ErrorReplies.statusOf(code).value();
    }
}
