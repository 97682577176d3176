package dev.paddock.program;

/**
 * Which spelling of the operators a program uses, and which release's rules where Paddle has changed them.
 *
 * @param version PIR's format version, or ProgramDesc's (2004002 for Paddle 2.4.2); 0 if the file has none
 */
public record Dialect(Format format, long version) {
    public enum Format {
        PIR,
        PROGRAM_DESC
    }

    public boolean isPir() {
        return format == Format.PIR;
    }

    /** Such as {@code PIR 4} or {@code ProgramDesc 2.4.2}. */
    @Override
    public String toString() {
        if (isPir()) {
            return "PIR " + version;
        }
        return version == 0
                ? "ProgramDesc"
                : "ProgramDesc %s.%s.%s".formatted(version / 1_000_000, version / 1000 % 1000, version % 1000);
    }
}
