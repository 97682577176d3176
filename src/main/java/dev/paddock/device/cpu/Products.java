package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import dev.paddock.kernel.MatrixBatch;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Objects;

/** Matrix products. */
final class Products {
    private static final int BLOCK_ROWS = 80;
    private static final int LARGEST_PACKED_BY_THREAD = 32 * 1024;

    // By constant, so that layers which share a matrix, and the steps of an unrolled loop, hold one copy of it.
    private static final Cache<Op, float[]> PACKED = whileInUse();
    private static final Cache<Op, float[]> PACKED_TRANSPOSED = whileInUse();

    private Products() {}

    private static Cache<Op, float[]> whileInUse() {
        return Caffeine.newBuilder()
                .weakKeys()
                .weakValues()
                .executor(Runnable::run)
                .build();
    }

    /** Times one constant matrix, which is packed once. All the rows of the batch are one product. */
    static Head byConstant(NetworkOps.MatMul op, Node node, int inputs) {
        Value b = node.input(1);
        Panels panels = panels(op, b.dim(0), b.dim(1));
        float[] packed = (op.transposeB() ? PACKED_TRANSPOSED : PACKED)
                .get(Objects.requireNonNull(b.op()), constant -> {
                    float[] target = new float[panels.size()];
                    panels.packAll(
                            b.constant().floats(),
                            0,
                            op.transposeB() ? 1 : panels.width,
                            op.transposeB() ? panels.depth : 1,
                            target,
                            0);
                    return target;
                });
        Gemm gemm = new Gemm(panels, 1, packed, Gemm.bias(node, inputs, panels.width));
        return (call, out, epilogue) -> gemm.run(
                call.host(),
                MatrixBatch.oriented(call, call.input(0), op.transposeA()).floats(),
                panels.depth,
                out.size() / panels.width,
                out.floats(),
                epilogue);
    }

    private static Panels panels(NetworkOps.MatMul op, int rows, int columns) {
        return op.transposeB() ? new Panels(columns, rows) : new Panels(rows, columns);
    }

    /** Both sides come with the run, as in attention. A small right side is packed by the thread that uses it. */
    static Head general(NetworkOps.MatMul op) {
        return (call, out, epilogue) -> {
            Tensor a = MatrixBatch.oriented(call, call.input(0), op.transposeA());
            Tensor b = call.input(1);
            Panels panels = panels(op, b.dim(-2), b.dim(-1));
            int size = panels.size();
            int matrix = panels.depth * panels.width;
            int depthStride = op.transposeB() ? 1 : panels.width;
            int widthStride = op.transposeB() ? panels.depth : 1;
            boolean ahead = size > LARGEST_PACKED_BY_THREAD;
            float[] shared =
                    ahead ? call.blank(DType.FLOAT32, b.size() / matrix, size).floats() : Simd.NONE;
            if (ahead) {
                call.parallel(b.size() / matrix * panels.count, size / panels.count / 2, (from, to) -> {
                    for (int task = from; task < to; task++) {
                        int index = task / panels.count;
                        panels.pack(
                                task % panels.count,
                                b.floats(),
                                index * matrix,
                                depthStride,
                                widthStride,
                                shared,
                                index * size);
                    }
                });
            }
            int height = out.dim(-2);
            int blocks = Simd.ceilDiv(height, BLOCK_ROWS);
            call.parallel(
                    out.size(0, out.rank() - 2) * blocks,
                    Gemm.cost(Math.min(height, BLOCK_ROWS) + 8, panels.depth, panels.width),
                    (from, to) -> {
                        Scratch scratch = Scratch.get();
                        float[] packed = ahead ? shared : scratch.floats(Scratch.Use.INPUT, size);
                        float[] zeros = scratch.floats(Scratch.Use.ZEROS, panels.width);
                        int held = -1;
                        for (int task = from; task < to; task++) {
                            int right = MatrixBatch.offset(b, out, task / blocks);
                            if (!ahead && right != held) {
                                panels.packAll(b.floats(), right, depthStride, widthStride, packed, 0);
                                held = right;
                            }
                            int row = task % blocks * BLOCK_ROWS;
                            int rows = Math.min(BLOCK_ROWS, height - row);
                            int at = (task / blocks * height + row) * panels.width;
                            boolean narrow = panels.width < LANES;
                            float[] c = narrow
                                    ? scratch.floats(Scratch.Use.OUTPUT, (long) rows * panels.width)
                                    : out.floats();
                            int leftAt = MatrixBatch.offset(a, out, task / blocks) + row * panels.depth;
                            for (int panel = 0; panel < panels.count; panel++) {
                                panels.multiply(
                                        panel,
                                        a.floats(),
                                        leftAt,
                                        panels.depth,
                                        rows,
                                        packed,
                                        ahead ? right / matrix * size : 0,
                                        zeros,
                                        0,
                                        c,
                                        narrow ? 0 : at,
                                        panels.width);
                            }
                            epilogue.finish(scratch, c, narrow ? 0 : at, out.floats(), at, rows * panels.width);
                        }
                    });
        };
    }
}
