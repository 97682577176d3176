package dev.paddock.device.cpu;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Value;
import dev.paddock.kernel.MatrixBatch;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/** Matrix products by weights. */
final class Products {
    // By constant, so that layers which share a matrix, and the steps of an unrolled loop, hold one copy of it.
    private static final Cache<Op, Slabs.Weights> PACKED = whileInUse();
    private static final Cache<Op, Slabs.Weights> PACKED_TRANSPOSED = whileInUse();

    private Products() {}

    private static Cache<Op, Slabs.Weights> whileInUse() {
        return Caffeine.newBuilder()
                .weakKeys()
                .weakValues()
                .executor(Runnable::run)
                .build();
    }

    /** Times one constant matrix, which is packed once. All the rows of the batch are one product. */
    static Head byConstant(NetworkOps.MatMul op, Node node, int inputs, Slabs slabs) {
        Value b = node.input(1);
        Panels panels = op.transposeB() ? new Panels(b.dim(1), b.dim(0)) : new Panels(b.dim(0), b.dim(1));
        if (panels.width == 1 && panels.depth >= 4 * Simd.LANES && !op.transposeA()) {
            return RowKernels.dots(Arrays.copyOf(b.constant().floats(), panels.depth), Gemm.bias(node, inputs, 1)[0]);
        }
        Consumer<Packed> packer = packed -> panels.packAll(
                b.constant().floats(),
                0,
                op.transposeB() ? 1 : panels.width,
                op.transposeB() ? panels.depth : 1,
                packed,
                0);
        Slabs.Weights weights = (op.transposeB() ? PACKED_TRANSPOSED : PACKED)
                .get(Objects.requireNonNull(b.op()), constant -> slabs.pack(panels.size(), packer));
        Gemm gemm = new Gemm(panels, 1, weights, Gemm.bias(node, inputs, panels.width));
        return (call, out, epilogue) -> gemm.run(
                call.host(),
                MatrixBatch.oriented(call, call.input(0), op.transposeA()).floats(),
                panels.depth,
                out.size() / panels.width,
                out.floats(),
                epilogue);
    }
}
