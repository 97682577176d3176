package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.kernel.Sliding;
import java.util.Arrays;

/**
 * The image of one {@link Winograd} run, cut into tiles of 4×4 outputs, and the transforms of their inputs and outputs.
 * Both go along runs of neighbouring tiles, first down and then across.
 *
 * <p>A dilated tile takes its outputs a dilation apart. The tiles that interleave across count as one, with as many rows
 * in the matrix products, so that every copy stays contiguous.
 */
final class WinogradTiles {
    static final int POINTS = 36;
    /** The floats of a run's six rows that should fit in the first cache. */
    private static final int RUN_FLOATS = 1024;

    /** The tiles of the whole batch. */
    final int count;
    /** The rows of a matrix product that one tile has. */
    final int interleaved;

    final int tilesAcross;

    private final Lines image;
    private final Sliding down;
    private final Sliding across;
    private final int channels;
    private final int width;
    private final int tilesDown;

    WinogradTiles(Lines image, Sliding down, Sliding across, int width) {
        this.image = image;
        this.down = down;
        this.across = across;
        this.channels = image.shape[3];
        this.width = width;
        this.interleaved = across.dilation();
        this.tilesDown = Simd.ceilDiv(down.out(), 4 * down.dilation()) * down.dilation();
        this.tilesAcross = Simd.ceilDiv(across.out(), 4 * interleaved);
        this.count = image.shape[0] * tilesDown * tilesAcross;
    }

    /** The distance between points that hold so many floats. An odd number of vectors keeps them out of each other's cache sets. */
    static int pointSize(int floats) {
        return Simd.roundUp(floats) | LANES;
    }

    private int runLength(int tile, int left, int rowLength) {
        return Math.min(Math.min(left, tilesAcross - tile % tilesAcross), Math.max(4, RUN_FLOATS / 4 / rowLength));
    }

    private int top(int tile) {
        int row = tile / tilesAcross % tilesDown;
        return row / down.dilation() * 4 * down.dilation() + row % down.dilation();
    }

    private int left(int tile) {
        return tile % tilesAcross * 4 * interleaved;
    }

    /**
     * Writes [point, tile, channel] for the tiles from {@code first + from} up to {@code first + to}, as the 3×3 part of
     * the kernel with that number sees them.
     */
    void transformInputs(Scratch scratch, int part, int first, int from, int to, float[] stage, int pointSize) {
        int partsAcross = Simd.ceilDiv(across.taps(), 3);
        int wide = interleaved * channels;
        int index = from;
        while (index < to) {
            int tile = first + index;
            int tiles = runLength(tile, to - index, wide);
            int rowSize = pointSize((4 * tiles + 2) * wide);
            float[] rows = scratch.floats(Scratch.Use.ROW, 6L * rowSize);
            transformDown(
                    scratch,
                    tile / tilesAcross / tilesDown,
                    top(tile) - down.pad() + part / partsAcross * 3 * down.dilation(),
                    left(tile) - across.pad() + part % partsAcross * 3 * interleaved,
                    (4 * tiles + 2) * interleaved,
                    rows,
                    rowSize);
            for (int row = 0; row < 6; row++) {
                for (int c = 0; c < wide; c += LANES) {
                    int channel = Math.min(c, wide - LANES);
                    Sweep.WINOGRAD_INPUT.run(
                            rows,
                            row * rowSize + channel,
                            wide,
                            4 * wide,
                            stage,
                            6 * row * pointSize + index * wide + channel,
                            pointSize,
                            wide,
                            tiles);
                }
            }
            index += tiles;
        }
    }

    private void transformDown(
            Scratch scratch, int picture, int top, int left, int columns, float[] rows, int rowSize) {
        int before = Math.min(columns, Math.max(0, -left));
        int length = Math.max(0, Math.min(columns, across.in() - left) - before) * channels;
        for (int row = 0; row < 6 && length < columns * channels; row++) {
            Arrays.fill(rows, row * rowSize, row * rowSize + before * channels, 0);
            Arrays.fill(rows, row * rowSize + before * channels + length, row * rowSize + columns * channels, 0);
        }
        int first = Math.max(0, top);
        int end = Math.min(down.in(), top + 5 * down.dilation() + 1);
        int line = picture * down.in() + first;
        float[] pixels = first < end ? image.fetch(scratch, 0, line, end - first, 6) : Simd.NONE;
        int step = down.dilation() * image.length;
        int at = image.offset(line) + (top - first) * image.length + (left + before) * channels;
        if (length > 0 && top >= 0 && top + 5 * down.dilation() < down.in()) {
            transformRows(pixels, at, step, rows, before * channels, rowSize, length);
        } else if (length > 0) {
            float[] padded = scratch.floats(Scratch.Use.INPUT, 6L * rowSize);
            for (int row = 0; row < 6; row++) {
                int source = top + row * down.dilation();
                if (source >= 0 && source < down.in()) {
                    System.arraycopy(pixels, at + row * step, padded, row * rowSize, length);
                } else {
                    Arrays.fill(padded, row * rowSize, row * rowSize + length, 0);
                }
            }
            transformRows(padded, 0, rowSize, rows, before * channels, rowSize, length);
        }
    }

    /** Transforms six rows of {@code length} floats, at least a vector. */
    private static void transformRows(
            float[] source, int at, int step, float[] target, int targetAt, int targetStep, int length) {
        Sweep.WINOGRAD_INPUT.run(source, at, step, LANES, target, targetAt, targetStep, LANES, length / LANES);
        if (length % LANES != 0) {
            Sweep.WINOGRAD_INPUT.run(
                    source, at + length - LANES, step, LANES, target, targetAt + length - LANES, targetStep, LANES, 1);
        }
    }

    /**
     * Turns the products, which lie as [point, tile, channel] from {@code at} on, into finished outputs. {@code out} starts
     * at the output's element {@code origin}.
     */
    void transformOutputs(
            Scratch scratch,
            int first,
            int from,
            int to,
            float[] stage,
            int at,
            int pointSize,
            float[] out,
            int origin,
            Epilogue epilogue) {
        int wide = interleaved * width;
        int index = from;
        while (index < to) {
            int tile = first + index;
            int tiles = runLength(tile, to - index, wide);
            int partSize = pointSize(tiles * wide);
            float[] parts = scratch.floats(Scratch.Use.ROW, 24L * partSize);
            float[] line = scratch.floats(Scratch.Use.OUTPUT, 4L * tiles * wide);
            for (int column = 0; column < 6; column++) {
                Sweep.WINOGRAD_OUTPUT.run(
                        stage,
                        at + column * pointSize + index * wide,
                        6 * pointSize,
                        LANES,
                        parts,
                        column * partSize,
                        6 * partSize,
                        LANES,
                        Simd.ceilDiv(tiles * wide, LANES));
            }
            int length = Math.min(4 * tiles * interleaved, across.out() - left(tile)) * width;
            for (int row = 0, y = top(tile); row < 4 && y < down.out(); row++, y += down.dilation()) {
                for (int c = 0; c < wide; c += LANES) {
                    int channel = Math.min(c, wide - LANES);
                    Sweep.WINOGRAD_OUTPUT.run(
                            parts, 6 * row * partSize + channel, partSize, wide, line, channel, wide, 4 * wide, tiles);
                }
                int pixel = (tile / tilesAcross / tilesDown * down.out() + y) * across.out() + left(tile);
                epilogue.finish(scratch, line, 0, out, pixel * width - origin, pixel * width, length);
            }
            index += tiles;
        }
    }
}
