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
}
