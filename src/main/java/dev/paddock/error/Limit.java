package dev.paddock.error;

import java.util.Locale;

/** A bound on what a model may take of an engine. Sizes are in bytes. Passing one is {@link ErrorCode#TOO_LARGE}. */
public enum Limit {
    /** What comes out of a model's archives, at all depths. */
    UNPACKED_SIZE(64L << 30, Long.MAX_VALUE),
    /** A model's files and archive entries, at all depths. */
    ARCHIVE_ENTRIES(100_000, 100_000_000),
    /** Archives inside one another. A {@code .tar.gz} counts as one. */
    ARCHIVE_DEPTH(4, 64),
    /** A program's file, which is parsed in memory. */
    PROGRAM_SIZE(256 << 20, 2047L << 20),
    /** A program's operators, with those in its branches and loops. */
    PROGRAM_OPERATORS(500_000, 100_000_000),
    /** Branches and loops inside one another. Every pass recurses that far, so the stack sets the ceiling. */
    PROGRAM_DEPTH(100, 200),
    /** One parameter, or one input of a run. */
    TENSOR_SIZE(16L << 30, Long.MAX_VALUE),
    /** The constants that are computed at load, beyond twice the model's parameters. */
    FOLDING_SIZE(1L << 30, Long.MAX_VALUE),
    /** Milliseconds to lower a program and compute its constants. */
    FOLDING_TIME(300_000, 86_400_000),
    /** The intermediate tensors of the runs on the CPU, together. They never get more than half the heap. */
    RUN_MEMORY(1L << 40, Long.MAX_VALUE);

    private final long byDefault;
    private final long ceiling;

    Limit(long byDefault, long ceiling) {
        this.byDefault = byDefault;
        this.ceiling = ceiling;
    }

    public long byDefault() {
        return byDefault;
    }

    /** The highest value that it can be given. The lowest is 1. */
    public long ceiling() {
        return ceiling;
    }

    /** The name of the server's setting, such as {@code paddock.limits.program-size}. */
    @Override
    public String toString() {
        return "paddock.limits." + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
