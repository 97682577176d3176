package dev.paddock.format;

/** Bytes that break their format, told as a clause. The caller knows the file, and makes a coded error of it. */
final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Malformed(String clause) {
        super(clause);
    }
}
