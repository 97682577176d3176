package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.util.Objects;

/** Why a command failed. Its code is text, since a newer server may send one that this program does not know. */
@SuppressWarnings("serial") // It is never serialised.
final class Failure extends RuntimeException {
    static final int REFUSED = 1;
    static final int TRY_AGAIN = 3;

    private final String code;
    private final String detail;
    private final String remedy;

    Failure(String code, String detail, String remedy) {
        super(detail);
        this.code = code;
        this.detail = detail;
        this.remedy = remedy;
    }

    Failure(ErrorCode code, String detail, String remedy) {
        this(code.name(), detail, remedy);
    }

    /** For a reply that has no code of its own, as those under {@code /v2} and those of proxies have not. */
    static String codeOf(int status) {
        return switch (status) {
            case 401 -> "UNAUTHENTICATED";
            case 403 -> "FORBIDDEN";
            case 404 -> ErrorCode.NOT_FOUND.name();
            case 413 -> ErrorCode.TOO_LARGE.name();
            case 429 -> ErrorCode.OVERLOADED.name();
            case 502, 503 -> ErrorCode.UNAVAILABLE.name();
            case 504 -> ErrorCode.DEADLINE_EXCEEDED.name();
            default -> (status >= 500 ? ErrorCode.INTERNAL : ErrorCode.BAD_REQUEST).name();
        };
    }

    /** The most telling words of a failed connection, of which the JDK leaves many without any. */
    static String reasonOf(Throwable failure) {
        String reason = failure.getClass().getSimpleName();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            reason = Objects.requireNonNullElse(cause.getMessage(), reason);
        }
        return reason;
    }

    int exitStatus() {
        return code.equals(ErrorCode.UNAVAILABLE.name()) || code.equals(ErrorCode.OVERLOADED.name())
                ? TRY_AGAIN
                : REFUSED;
    }

    void print(PrintWriter err, boolean json) {
        if (json) {
            Outlets.printJson(
                    Outlets.JSON
                            .createObjectNode()
                            .put("code", code)
                            .put("detail", detail)
                            .put("remedy", remedy),
                    err);
        } else {
            err.printf("%s: %s%n", Printable.line(code), Printable.line(detail));
            if (!remedy.isEmpty()) {
                err.println(Printable.line(remedy));
            }
        }
        err.flush();
    }
}
