package dev.paddock.format;

/**
 * Bounds on what one model may take to unpack.
 *
 * @param files how many files and archive entries, at all depths
 * @param archiveDepth how many archives may lie one inside another; a {@code .tar.gz} counts as one
 * @param unpackedBytes how many bytes may come out of archives, at all depths
 */
record Limits(int files, int archiveDepth, long unpackedBytes) {
    static final Limits DEFAULT = new Limits(100_000, 4, 64L << 30);

    /** A program is parsed in memory. Real ones are a few megabytes. */
    static final int PROGRAM_BYTES = 256 << 20;

    /** How deep branches and loops may nest. Every pass over a program recurses that far. */
    static final int BLOCK_DEPTH = 200;

    static final int RANK = 64;
}
