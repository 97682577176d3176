package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/**
 * A 3×3 convolution of stride 1 by Winograd's F(4×4, 3×3): each 6×6 patch becomes 36 values for each channel, each of the
 * 36 is a matrix product over channels, and the results become 4×4 outputs. That takes a quarter of the multiplications.
 */
final class Winograd implements Head {
    private static final int POINTS = 36;
    /** The point whose product reaches all 16 outputs with weight 1, so it can carry the bias. */
    private static final int BIAS_POINT = 7;
    /** Weights up to this many floats stay in the second cache, so each thread can take its own tiles all the way. */
    private static final int CACHED_WEIGHTS = 192 * 1024;

    private static final int SMALL_BLOCK = 64 * 1024;
    private static final int LARGE_BLOCK = 1024 * 1024;

    /** Turns three taps into six. */
    private static final double[][] FILTER = {
        {1 / 4.0, 0, 0},
        {-1 / 6.0, -1 / 6.0, -1 / 6.0},
        {-1 / 6.0, 1 / 6.0, -1 / 6.0},
        {1 / 24.0, 1 / 12.0, 1 / 6.0},
        {1 / 24.0, -1 / 12.0, 1 / 6.0},
        {0, 0, 1}
    };

    private final Window window;
    private final int channels;
    private final int width;
    private final Panels panels;
    private final float[] packed;
    private final float[] bias;
    private final float[] zeros;

    Winograd(NetworkOps.Conv op, Tensor filter, float[] bias) {
        this.window = op.window();
        this.width = filter.dim(0);
        this.channels = filter.dim(1);
        this.bias = bias;
        this.zeros = new float[bias.length];
        this.panels = new Panels(channels, width);
        this.packed = new float[Tensor.sizeOf(POINTS, panels.size())];
        float[] matrix = new float[width * channels];
        float[] taps = filter.floats();
        double[] mix = new double[9];
        for (int point = 0; point < POINTS; point++) {
            for (int tap = 0; tap < 9; tap++) {
                mix[tap] = FILTER[point / 6][tap / 3] * FILTER[point % 6][tap % 3];
            }
            for (int i = 0; i < matrix.length; i++) {
                double sum = 0;
                for (int tap = 0; tap < 9; tap++) {
                    sum += mix[tap] * taps[9 * i + tap];
                }
                matrix[i] = (float) sum;
            }
            panels.packAll(matrix, 0, 1, channels, packed, point * panels.size());
        }
    }

    /** The weights grow fourfold, which pays only if enough tiles use them. The batch size has no say, so answers agree. */
    static boolean suits(NetworkOps.Conv op, Type filter, Type out) {
        Window window = op.window();
        if (op.groups() != 1
                || !window.strides().equals(List.of(1, 1))
                || !window.dilations().equals(List.of(1, 1))
                || !filter.dim(2).is(3)
                || !filter.dim(3).is(3)
                || Math.min(filter.dim(0).value(), filter.dim(1).value()) < Math.max(16, LANES)) {
            return false;
        }
        long pairs = filter.dim(0).value() * filter.dim(1).value();
        if (!out.dim(1).isKnown() || !out.dim(2).isKnown()) {
            return pairs <= 256 * 512;
        }
        long pixels = out.dim(1).value() * out.dim(2).value();
        long tiles = (out.dim(1).value() + 3) / 4 * ((out.dim(2).value() + 3) / 4);
        return pairs <= 1024 * 1024 && tiles >= (pairs > 128 * 128 ? 12 : 4) && pixels >= 8 * tiles;
    }

    @Override
    public void run(Call call, Tensor out, Epilogue epilogue) {
        Tensor x = call.input(0);
        Sliding[] axes = Sliding.of(window, x.shape(), out.shape(), axis -> 3);
        Job job = new Job(x.floats(), axes[1], axes[2], out.floats(), epilogue);
        int tiles = out.dim(0) * job.tilesDown * job.tilesAcross;
        int perTile = POINTS * (channels + Simd.roundUp(width));
        long tileCost = POINTS * Gemm.cost(1, channels, width);
        if (packed.length <= CACHED_WEIGHTS) {
            int block = Math.max(20, Math.min(80, SMALL_BLOCK / perTile)) / panels.rowUnit * panels.rowUnit;
            call.parallel(Simd.ceilDiv(tiles, block), block * tileCost, (from, to) -> {
                float[] stage = Scratch.get().floats(Scratch.Use.STAGE, stageSize(block));
                for (int first = from * block; first < Math.min(to * block, tiles); first += block) {
                    int count = Math.min(block, tiles - first);
                    job.transformInputs(first, 0, count, stage, block);
                    multiply(0, POINTS, count, stage, block);
                    job.transformOutputs(first, 0, count, stage, block);
                }
            });
            return;
        }
        int most = Math.max(50, LARGE_BLOCK / perTile);
        int block = Simd.ceilDiv(tiles, Simd.ceilDiv(tiles, most));
        float[] stage = call.blank(DType.FLOAT32, stageSize(block)).floats();
        for (int start = 0; start < tiles; start += block) {
            int first = start;
            int count = Math.min(block, tiles - first);
            call.parallel(count, 16L * channels, (from, to) -> job.transformInputs(first, from, to, stage, block));
            call.parallel(POINTS, count * tileCost / POINTS, (from, to) -> multiply(from, to, count, stage, block));
            call.parallel(count, 16L * width, (from, to) -> job.transformOutputs(first, from, to, stage, block));
        }
    }

    // A stage holds [point, tile, channel] of the inputs, then of the products. An odd number of vectors for each point
    // keeps the points out of each other's cache sets.

    private static int pointSize(int block, int rowLength) {
        return Simd.roundUp(block * rowLength) | LANES;
    }

    private int productsAt(int block) {
        return POINTS * pointSize(block, channels);
    }

    private int stageSize(int block) {
        return productsAt(block) + POINTS * pointSize(block, width) + LANES;
    }

    private void multiply(int firstPoint, int endPoint, int count, float[] stage, int block) {
        for (int point = firstPoint; point < endPoint; point++) {
            for (int panel = 0; panel < panels.count; panel++) {
                panels.multiply(
                        panel,
                        stage,
                        point * pointSize(block, channels),
                        channels,
                        count,
                        packed,
                        point * panels.size(),
                        point == BIAS_POINT ? bias : zeros,
                        0,
                        stage,
                        productsAt(block) + point * pointSize(block, width),
                        width);
            }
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

    /** The transforms for one run. Both go along runs of neighbouring tiles, first down and then across. */
    private final class Job {
        /** The floats of a run's six rows that should fit in the first cache. */
        private static final int RUN_FLOATS = 1024;

        final int tilesDown;
        final int tilesAcross;
        private final float[] image;
        private final Sliding down;
        private final Sliding across;
        private final float[] out;
        private final Epilogue epilogue;

        Job(float[] image, Sliding down, Sliding across, float[] out, Epilogue epilogue) {
            this.image = image;
            this.down = down;
            this.across = across;
            this.out = out;
            this.epilogue = epilogue;
            this.tilesDown = Simd.ceilDiv(down.out(), 4);
            this.tilesAcross = Simd.ceilDiv(across.out(), 4);
        }

        private int runLength(int tile, int left, int rowLength) {
            return Math.min(Math.min(left, tilesAcross - tile % tilesAcross), Math.max(4, RUN_FLOATS / 4 / rowLength));
        }

        void transformInputs(int first, int from, int to, float[] stage, int block) {
            Scratch scratch = Scratch.get();
            int pointSize = pointSize(block, channels);
            int index = from;
            while (index < to) {
                int count = runLength(first + index, to - index, channels);
                int rowSize = pointSize(4 * count + 2, channels);
                float[] rows = scratch.floats(Scratch.Use.ROW, 6L * rowSize);
                transformDown(scratch, first + index, 4 * count + 2, rows, rowSize);
                for (int row = 0; row < 6; row++) {
                    for (int c = 0; c < channels; c += LANES) {
                        int channel = Math.min(c, channels - LANES);
                        Sweep.WINOGRAD_INPUT.run(
                                rows,
                                row * rowSize + channel,
                                channels,
                                4 * channels,
                                stage,
                                6 * row * pointSize + index * channels + channel,
                                pointSize,
                                channels,
                                count);
                    }
                }
                index += count;
            }
        }

        private void transformDown(Scratch scratch, int tile, int columns, float[] rows, int rowSize) {
            int top = tile / tilesAcross % tilesDown * 4 - down.pad();
            int left = tile % tilesAcross * 4 - across.pad();
            int before = Math.min(columns, Math.max(0, -left));
            int length = Math.max(0, Math.min(columns, across.in() - left) - before) * channels;
            for (int row = 0; row < 6; row++) {
                Arrays.fill(rows, row * rowSize, row * rowSize + before * channels, 0);
                Arrays.fill(rows, row * rowSize + before * channels + length, row * rowSize + columns * channels, 0);
            }
            int step = across.in() * channels;
            int at = (tile / tilesAcross / tilesDown * down.in() + top) * step + (left + before) * channels;
            if (length > 0 && top >= 0 && top + 6 <= down.in()) {
                transformRows(image, at, step, rows, before * channels, rowSize, length);
            } else if (length > 0) {
                float[] padded = scratch.floats(Scratch.Use.INPUT, 6L * rowSize);
                for (int row = 0; row < 6; row++) {
                    if (top + row >= 0 && top + row < down.in()) {
                        System.arraycopy(image, at + row * step, padded, row * rowSize, length);
                    } else {
                        Arrays.fill(padded, row * rowSize, row * rowSize + length, 0);
                    }
                }
                transformRows(padded, 0, rowSize, rows, before * channels, rowSize, length);
            }
        }

        void transformOutputs(int first, int from, int to, float[] stage, int block) {
            Scratch scratch = Scratch.get();
            int pointSize = pointSize(block, width);
            int index = from;
            while (index < to) {
                int tile = first + index;
                int count = runLength(tile, to - index, width);
                int partSize = pointSize(count, width);
                float[] parts = scratch.floats(Scratch.Use.ROW, 24L * partSize);
                float[] line = scratch.floats(Scratch.Use.OUTPUT, 4L * count * width);
                for (int column = 0; column < 6; column++) {
                    Sweep.WINOGRAD_OUTPUT.run(
                            stage,
                            productsAt(block) + column * pointSize + index * width,
                            6 * pointSize,
                            LANES,
                            parts,
                            column * partSize,
                            6 * partSize,
                            LANES,
                            Simd.ceilDiv(count * width, LANES));
                }
                int top = tile / tilesAcross % tilesDown * 4;
                int left = tile % tilesAcross * 4;
                for (int row = 0; row < Math.min(4, down.out() - top); row++) {
                    for (int c = 0; c < width; c += LANES) {
                        int channel = Math.min(c, width - LANES);
                        Sweep.WINOGRAD_OUTPUT.run(
                                parts,
                                6 * row * partSize + channel,
                                partSize,
                                width,
                                line,
                                channel,
                                width,
                                4 * width,
                                count);
                    }
                    int at = ((tile / tilesAcross / tilesDown * down.out() + top + row) * across.out() + left) * width;
                    epilogue.finish(scratch, line, 0, out, at, Math.min(4 * count, across.out() - left) * width);
                }
                index += count;
            }
        }
    }
}
