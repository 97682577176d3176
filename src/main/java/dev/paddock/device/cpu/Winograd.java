package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;
import static dev.paddock.device.cpu.WinogradTiles.POINTS;

import dev.paddock.graph.Dim;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;

/**
 * A convolution of stride 1 by Winograd's F(4×4, 3×3): each 6×6 patch becomes 36 values for each channel, each of the 36
 * is a matrix product over channels, and the results become 4×4 outputs. That takes a quarter of the multiplications. A
 * larger kernel is cut into 3×3 parts, whose products are added up before they become outputs.
 */
final class Winograd implements LineHead {
    /** The point whose product reaches all 16 outputs with weight 1, so it can carry the bias. */
    private static final int BIAS_POINT = 7;
    /** Weights up to this many floats stay in the second cache, so each thread can take its own tiles all the way. */
    private static final int CACHED_WEIGHTS = 192 * 1024;

    /** Fewer rows make slow matrix products. */
    private static final int FEWEST_ROWS = 20;

    private static final int SMALL_BLOCK = 64 * 1024;
    private static final int LARGE_BLOCK = 1024 * 1024;
    /** With a larger dilation, a tile may well be larger than an image of unknown size. */
    private static final int MOST_BLIND_DILATION = 4;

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
    private final int[] kernel;
    private final int parts;
    private final int channels;
    private final int width;
    private final Panels panels;
    private final Slabs.Weights weights;
    private final float[] bias;
    private final float[] zeros;

    Winograd(NetworkOps.Conv op, Tensor filter, float[] bias, Slabs slabs) {
        this.window = op.window();
        this.kernel = new int[] {filter.dim(2), filter.dim(3)};
        this.parts = Simd.ceilDiv(kernel[0], 3) * Simd.ceilDiv(kernel[1], 3);
        this.width = filter.dim(0);
        this.channels = filter.dim(1);
        this.bias = bias;
        this.zeros = new float[bias.length];
        this.panels = parts == 1 ? new Panels(channels, width) : Panels.inSlices(parts, channels, width);
        this.weights = slabs.pack(Tensor.sizeOf(POINTS, panels.size()), packed -> pack(filter, packed));
    }

    private void pack(Tensor filter, Packed packed) {
        float[] taps = inParts(filter);
        float[] matrix = new float[width * panels.depth];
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
            panels.packAll(matrix, 0, 1, panels.depth, packed, point);
        }
    }

    /** The filter as [output channel, part, input channel, 3, 3], with zeros where a part sticks out. */
    private float[] inParts(Tensor filter) {
        if (kernel[0] == 3 && kernel[1] == 3) {
            return filter.floats();
        }
        float[] taps = new float[Tensor.sizeOf(width, parts, channels, 9)];
        for (int pair = 0, read = 0; pair < width * channels; pair++) {
            for (int y = 0; y < kernel[0]; y++) {
                for (int x = 0; x < kernel[1]; x++) {
                    int part = y / 3 * Simd.ceilDiv(kernel[1], 3) + x / 3;
                    int at = ((pair / channels * parts + part) * channels + pair % channels) * 9;
                    taps[at + y % 3 * 3 + x % 3] = filter.floats()[read++];
                }
            }
        }
        return taps;
    }

    /** The weights grow fourfold, which pays only if enough tiles use them. The batch size has no say, so answers agree. */
    static boolean suits(NetworkOps.Conv op, Type filter, Type out) {
        Window window = op.window();
        if (op.groups() != 1
                || !window.strides().equals(List.of(1, 1))
                || Math.min(filter.dim(0).value(), filter.dim(1).value()) < Math.max(16, LANES)) {
            return false;
        }
        long taps = filter.dim(2).value() * filter.dim(3).value();
        long parts = (filter.dim(2).value() + 2) / 3 * ((filter.dim(3).value() + 2) / 3);
        long pairs = filter.dim(0).value() * filter.dim(1).value() * parts;
        if (taps < 5 * parts) {
            return false;
        }
        if (!out.dim(1).isKnown() || !out.dim(2).isKnown()) {
            // Networks dilate in order to keep their images large.
            int dilation = Math.max(window.dilation(0), window.dilation(1));
            return dilation <= MOST_BLIND_DILATION && pairs <= (dilation > 1 ? 512 : 320) * 512L;
        }
        long pixels = out.dim(1).value() * out.dim(2).value();
        long tiles = tilesAlong(out.dim(1), window.dilation(0)) * tilesAlong(out.dim(2), window.dilation(1));
        return pairs <= 1024 * 1024 && tiles >= (pairs > 128 * 128 ? 12 : 4) && pixels * taps >= 72 * tiles * parts;
    }

    private static long tilesAlong(Dim size, long dilation) {
        return (size.value() + 4 * dilation - 1) / (4 * dilation) * dilation;
    }

    /** A row of tiles reads six neighbouring rows, once. */
    @Override
    public boolean streams() {
        return weights.size() <= CACHED_WEIGHTS
                && parts == 1
                && window.dilations().equals(List.of(1, 1));
    }

    @Override
    public boolean streams(int[] outShape) {
        return outShape[2] >= 4 * FEWEST_ROWS;
    }

    /** Computes a row of tiles when the first of its four rows is asked for. */
    @Override
    public Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue) {
        Lines input = images.get(0);
        WinogradTiles tiles = tiles(input, outShape);
        int blocks = Math.max(1, tiles.tilesAcross / cachedBlock());
        Stage stage = new Stage(tiles, Simd.ceilDiv(tiles.tilesAcross, blocks * panels.rowUnit) * panels.rowUnit);
        int height = outShape[1];
        int length = outShape[2] * width;
        // The weights and the stage are in the cache with or without streaming.
        Lines.Needs needs = new Lines.Needs(
                stage.pointCost(tiles.count) * POINTS, (input.isStored() ? 0 : 5L * input.length) + 4L * length, 4);
        return input.then(outShape, needs, (scratch, line, target, at) -> {
            float[] rows = scratch.floats(Scratch.Use.TILE_ROW, 4L * length);
            int[] held = scratch.table(1);
            int top = line - line % height % 4;
            if (held[0] != top) {
                int first = (line / height * Simd.ceilDiv(height, 4) + line % height / 4) * tiles.tilesAcross;
                stage.runAlone(scratch, first, first + tiles.tilesAcross, rows, top * length, Epilogue.NONE);
                held[0] = top;
            }
            epilogue.finish(scratch, rows, (line - top) * length, target, at, line * length, length);
        });
    }

    private WinogradTiles tiles(Lines input, int[] outShape) {
        Sliding[] axes = Sliding.of(window, input.shape, outShape, axis -> kernel[axis]);
        return new WinogradTiles(input, axes[1], axes[2], width);
    }

    private int floatsPerRow() {
        return POINTS * (channels + Simd.roundUp(width));
    }

    /** The rows of the matrix products that one thread takes at a time. */
    private int cachedBlock() {
        return Math.max(FEWEST_ROWS, Math.min(80, SMALL_BLOCK / floatsPerRow())) / panels.rowUnit * panels.rowUnit;
    }

    @Override
    public void run(Call call, Tensor out, Epilogue epilogue) {
        WinogradTiles tiles = tiles(Lines.of(call.input(0)), out.shape());
        if (weights.size() <= CACHED_WEIGHTS) {
            runByThread(call, new Stage(tiles, Math.max(1, cachedBlock() / tiles.interleaved)), out.floats(), epilogue);
        } else {
            int most = Math.max(1, Math.max(50, LARGE_BLOCK / floatsPerRow()) / tiles.interleaved);
            runTogether(
                    call,
                    new Stage(tiles, Simd.ceilDiv(tiles.count, Simd.ceilDiv(tiles.count, most))),
                    out.floats(),
                    epilogue);
        }
    }

    private void runByThread(Call call, Stage stage, float[] out, Epilogue epilogue) {
        int tiles = stage.tiles.count;
        call.parallel(
                Simd.ceilDiv(tiles, stage.block),
                stage.pointCost(stage.block) * POINTS * parts,
                (from, to) -> stage.runAlone(
                        Scratch.get(), from * stage.block, Math.min(to * stage.block, tiles), out, 0, epilogue));
    }

    /** Large weights come from memory, so the threads divide the points of each block between them. */
    private void runTogether(Call call, Stage stage, float[] out, Epilogue epilogue) {
        float[] values = call.blank(DType.FLOAT32, stage.size()).floats();
        long transformCost = 16L * stage.tiles.interleaved;
        for (int start = 0; start < stage.tiles.count; start += stage.block) {
            int first = start;
            int count = Math.min(stage.block, stage.tiles.count - first);
            for (int next = 0; next < parts; next++) {
                int part = next;
                call.parallel(
                        count,
                        transformCost * channels,
                        (from, to) -> stage.tiles.transformInputs(
                                Scratch.get(), part, first, from, to, values, stage.inputSize));
                call.parallel(
                        POINTS, stage.pointCost(count), (from, to) -> stage.multiply(part, from, to, count, values));
            }
            call.parallel(
                    count,
                    transformCost * width,
                    (from, to) -> stage.finish(Scratch.get(), first, from, to, values, out, 0, epilogue));
        }
    }

    /** Where a block of tiles lies in working memory: [point, tile, channel] of the inputs, then of the products. */
    private final class Stage {
        final WinogradTiles tiles;
        final int block;
        final int inputSize;
        private final int productSize;

        Stage(WinogradTiles tiles, int block) {
            this.tiles = tiles;
            this.block = block;
            this.inputSize = WinogradTiles.pointSize(block * tiles.interleaved * channels);
            this.productSize = WinogradTiles.pointSize(block * tiles.interleaved * width);
        }

        int size() {
            return Tensor.sizeOf(POINTS, inputSize + productSize + LANES);
        }

        long pointCost(int count) {
            return Gemm.cost((long) count * tiles.interleaved, channels, width);
        }

        void multiply(int part, int firstPoint, int endPoint, int count, float[] values) {
            for (int point = firstPoint; point < endPoint; point++) {
                for (int panel = 0; panel < panels.count; panel++) {
                    for (int k = 0; k < channels; k += panels.slice) {
                        panels.multiplySlice(
                                panel,
                                part * channels + k,
                                values,
                                point * inputSize + k,
                                channels,
                                count * tiles.interleaved,
                                weights.packed(),
                                point * panels.size(),
                                point == BIAS_POINT ? bias : zeros,
                                0,
                                values,
                                POINTS * inputSize + point * productSize,
                                width);
                    }
                }
            }
        }

        /** Takes the tiles from {@code start} up to {@code end} all the way, on this thread. */
        void runAlone(Scratch scratch, int start, int end, float[] out, int origin, Epilogue epilogue) {
            float[] values = scratch.floats(Scratch.Use.STAGE, size());
            for (int first = start; first < end; first += block) {
                int count = Math.min(block, end - first);
                for (int part = 0; part < parts; part++) {
                    tiles.transformInputs(scratch, part, first, 0, count, values, inputSize);
                    multiply(part, 0, POINTS, count, values);
                }
                finish(scratch, first, 0, count, values, out, origin, epilogue);
            }
        }

        void finish(
                Scratch scratch,
                int first,
                int from,
                int to,
                float[] values,
                float[] out,
                int origin,
                Epilogue epilogue) {
            tiles.transformOutputs(
                    scratch, first, from, to, values, POINTS * inputSize, productSize, out, origin, epilogue);
        }
    }
}
