package dev.paddock.error;

import org.jspecify.annotations.Nullable;

/** An error with a stable code, its cause in words, and what to do about it. */
public final class PaddockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final String detail;
    private final String remedy;

    /** Both {@code detail} and {@code remedy} are whole sentences. */
    public PaddockException(ErrorCode code, String detail, String remedy) {
        this(code, detail, remedy, null);
    }

    public PaddockException(ErrorCode code, String detail, String remedy, @Nullable Throwable cause) {
        super(detail + " " + remedy, cause);
        this.code = code;
        this.detail = detail;
        this.remedy = remedy;
    }

    public ErrorCode code() {
        return code;
    }

    public String detail() {
        return detail;
    }

    public String remedy() {
        return remedy;
    }
}
