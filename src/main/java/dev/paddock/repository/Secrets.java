package dev.paddock.repository;

import java.net.UnknownHostException;
import java.util.List;

/** Keeps passwords and keys out of what is said of a failure. */
final class Secrets {
    private Secrets() {}

    /** The first line of the innermost message. The exception itself must go no further, as any cause may hold one. */
    static String reasonOf(Throwable failure, List<String> secrets) {
        String reason = failure.getClass().getSimpleName();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = cause.getMessage();
            if (cause instanceof UnknownHostException) {
                reason = "unknown host " + message;
            } else if (message != null && !message.isBlank()) {
                reason = message;
            }
        }
        for (String secret : secrets) {
            reason = secret.isBlank() ? reason : reason.replace(secret.strip(), "***");
        }
        return reason.strip().lines().findFirst().orElse("").replaceFirst("\\.$", "");
    }
}
