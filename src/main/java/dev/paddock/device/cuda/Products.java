package dev.paddock.device.cuda;

import dev.paddock.graph.NetworkOps;

/** Matrix products, by cuBLAS. It counts by columns, so it is asked for the transposed product, of B by A. */
final class Products {
    /** Some of cuBLAS's kernels spread a batch over a grid axis, which ends at 65,535. */
    private static final int MOST_BATCHES = 1 << 15;

    /** The matrices of an operand: the first one's address, the length of a row, and the elements from one to the next. */
    private record Side(long address, int transpose, int lead, long stride) {
        Side from(int batch, Storage storage) {
            return new Side(address + batch * stride * storage.bytes, transpose, lead, stride);
        }
    }

    private record Gemm(Lane lane, Precision precision, int rows, int columns, int depth) {
        void run(Side a, Side b, Side c, int batches) {
            float[] one = {1};
            float[] zero = {0};
            int type = precision == Precision.FP16 ? Cublas.CUDA_R_16F : Cublas.CUDA_R_32F;
            int compute = precision == Precision.TF32 ? Cublas.CUBLAS_COMPUTE_32F_FAST_TF32 : Cublas.CUBLAS_COMPUTE_32F;
            int status = batches == 1
                    ? lane.cublas.cublasGemmEx(
                            lane.blas,
                            b.transpose(),
                            a.transpose(),
                            columns,
                            rows,
                            depth,
                            one,
                            b.address(),
                            type,
                            b.lead(),
                            a.address(),
                            type,
                            a.lead(),
                            zero,
                            c.address(),
                            type,
                            c.lead(),
                            compute,
                            Cublas.CUBLAS_GEMM_DEFAULT)
                    : lane.cublas.cublasGemmStridedBatchedEx(
                            lane.blas,
                            b.transpose(),
                            a.transpose(),
                            columns,
                            rows,
                            depth,
                            one,
                            b.address(),
                            type,
                            b.lead(),
                            b.stride(),
                            a.address(),
                            type,
                            a.lead(),
                            a.stride(),
                            zero,
                            c.address(),
                            type,
                            c.lead(),
                            c.stride(),
                            batches,
                            compute,
                            Cublas.CUBLAS_GEMM_DEFAULT);
            Cublas.check(lane.cublas, status, "cuBLAS's matrix product");
        }
    }

    private Products() {}

    static Datum multiply(NetworkOps.MatMul op, Job job) {
        Run run = job.run();
        Storage storage = run.precision.storage();
        Datum out = run.allocate(storage, job.output().shape());
        Side a = side(run, job.input(0), op.transposeA(), out);
        Side b = side(run, job.input(1), op.transposeB(), out);
        Side c = side(run, out, false, out);
        // Against one matrix of weights, the whole batch is one tall matrix.
        boolean tall = b.stride() == 0 && !op.transposeA();
        int rows = tall ? out.size / out.dim(-1) : out.dim(-2);
        int batches = out.size / rows / out.dim(-1);
        Gemm gemm = new Gemm(
                run.lane, run.precision, rows, out.dim(-1), job.input(0).dim(op.transposeA() ? -2 : -1));
        for (int done = 0; done < batches; done += Math.min(MOST_BATCHES, batches - done)) {
            int first = done;
            run.transfers.issue(() -> gemm.run(
                    a.from(first, storage),
                    b.from(first, storage),
                    c.from(first, storage),
                    Math.min(MOST_BATCHES, batches - first)));
        }
        return job.tail().afterBias(job.bias()).over(run, out);
    }

    /** An operand is one matrix for the whole batch, or is broadcast to one for each. */
    private static Side side(Run run, Datum operand, boolean transposed, Datum out) {
        int rank = out.shape.length;
        int matrix = operand.dim(-2) * operand.dim(-1);
        int count = operand.size / matrix;
        Datum ready;
        if (count == 1 || count == out.size(0, rank - 2)) {
            ready = Copies.convert(run, operand, out.storage());
        } else {
            int[] shape = out.shape.clone();
            shape[rank - 2] = operand.dim(-2);
            shape[rank - 1] = operand.dim(-1);
            ready = Copies.broadcast(run, operand, out.storage(), shape);
        }
        return new Side(
                ready.address(),
                transposed ? Cublas.CUBLAS_OP_T : Cublas.CUBLAS_OP_N,
                operand.dim(-1),
                count == 1 ? 0 : matrix);
    }
}
