package dev.paddock.device.cpu;

import static dev.paddock.device.cpu.Simd.LANES;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Transposing;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.MatrixBatch;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;

/** A matrix product whose two sides come with the run, as in attention. A small right side is packed by the thread that uses it. */
final class BatchedProduct implements Head {
    private static final int BLOCK_ROWS = 80;
    private static final int LARGEST_PACKED_BY_THREAD = 32 * 1024;

    private final NetworkOps.MatMul op;
    private final Transposing orders;

    BatchedProduct(NetworkOps.MatMul op, Transposing orders) {
        this.op = op;
        this.orders = orders;
    }

    BatchedProduct(NetworkOps.MatMul op) {
        this(op, new Transposing(op, List.of(), List.of(), List.of()));
    }

    @Override
    public void run(Call call, Tensor out, Epilogue epilogue) {
        Matrices a = Matrices.reading(MatrixBatch.oriented(call, call.input(0), op.transposeA()), orders.first());
        Matrices b = Matrices.reading(call.input(1), orders.second());
        Matrices c = Matrices.writing(out, orders.result());
        Panels panels = new Panels(a.columns(), c.columns());
        int size = panels.size();
        boolean ahead = size > LARGEST_PACKED_BY_THREAD;
        float[] shared = ahead ? call.blank(DType.FLOAT32, b.count(), size).floats() : Simd.NONE;
        if (ahead) {
            call.parallel(b.count() * panels.count, size / panels.count / 2, (from, to) -> {
                for (int task = from; task < to; task++) {
                    pack(panels, task % panels.count, b, task / panels.count, shared, task / panels.count * size);
                }
            });
        }
        int blocks = Simd.ceilDiv(c.rows(), BLOCK_ROWS);
        long cost = Gemm.cost(Math.min(c.rows(), BLOCK_ROWS) + 8, panels.depth, panels.width);
        call.parallel(c.count() * blocks, cost, (from, to) -> {
            Scratch scratch = Scratch.get();
            float[] packed = ahead ? shared : scratch.floats(Scratch.Use.INPUT, size);
            Packed rights = new Packed(packed, 0, ahead ? b.count() * size : size);
            int held = -1;
            for (int task = from; task < to; task++) {
                int right = b.source(c, task / blocks);
                for (int panel = 0; !ahead && right != held && panel < panels.count; panel++) {
                    pack(panels, panel, b, right, packed, 0);
                }
                held = right;
                int row = task % blocks * BLOCK_ROWS;
                multiply(scratch, panels, a, rights, ahead ? right * size : 0, c, task / blocks, row, epilogue);
            }
        });
    }

    private void pack(Panels panels, int panel, Matrices b, int index, float[] packed, int at) {
        int stride = b.rowStride();
        panels.pack(
                panel,
                b.values,
                b.offset(index),
                op.transposeB() ? 1 : stride,
                op.transposeB() ? stride : 1,
                packed,
                at);
    }

    /** Computes and finishes the block of one matrix that starts at {@code row}. */
    private static void multiply(
            Scratch scratch,
            Panels panels,
            Matrices a,
            Packed packed,
            int packedAt,
            Matrices c,
            int index,
            int row,
            Epilogue epilogue) {
        int rows = Math.min(BLOCK_ROWS, c.rows() - row);
        int width = panels.width;
        int at = c.offset(index) + row * c.rowStride();
        boolean narrow = width < LANES;
        float[] sums = narrow ? scratch.floats(Scratch.Use.OUTPUT, (long) rows * width) : c.values;
        int sumsAt = narrow ? 0 : at;
        int stride = narrow ? width : c.rowStride();
        int leftAt = a.offset(a.source(c, index)) + row * a.rowStride();
        float[] zeros = scratch.floats(Scratch.Use.ZEROS, width);
        for (int panel = 0; panel < panels.count; panel++) {
            panels.multiply(
                    panel, a.values, leftAt, a.rowStride(), rows, packed, packedAt, zeros, 0, sums, sumsAt, stride);
        }
        int together = c.rowStride() == width ? rows : 1;
        for (int done = 0; done < rows; done += together) {
            epilogue.finish(
                    scratch, sums, sumsAt + done * stride, c.values, at + done * c.rowStride(), together * width);
        }
    }
}
