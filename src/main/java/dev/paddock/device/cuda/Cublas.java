package dev.paddock.device.cuda;

import com.sun.jna.Library;

/** The part of {@code cublas_api.h} that is used. */
interface Cublas extends Library {
    int CUBLAS_STATUS_SUCCESS = 0;
    int CUBLAS_STATUS_ALLOC_FAILED = 3;
    int CUBLAS_OP_N = 0;
    int CUBLAS_OP_T = 1;
    int CUBLAS_GEMM_DEFAULT = -1;
    int CUBLAS_COMPUTE_32F = 68;
    int CUBLAS_COMPUTE_32F_FAST_TF32 = 77;
    int CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16;
    int CUDA_R_32F = 0;
    int CUDA_R_16F = 2;

    String cublasGetStatusName(int status);

    int cublasCreate_v2(long[] handle);

    int cublasDestroy_v2(long handle);

    int cublasSetStream_v2(long handle, long stream);

    int cublasSetMathMode(long handle, int mode);

    int cublasSetWorkspace_v2(long handle, long workspace, long bytes);

    int cublasGemmEx(
            long handle,
            int transposeA,
            int transposeB,
            int m,
            int n,
            int k,
            float[] alpha,
            long a,
            int typeA,
            int leadA,
            long b,
            int typeB,
            int leadB,
            float[] beta,
            long c,
            int typeC,
            int leadC,
            int computeType,
            int algorithm);

    int cublasGemmStridedBatchedEx(
            long handle,
            int transposeA,
            int transposeB,
            int m,
            int n,
            int k,
            float[] alpha,
            long a,
            int typeA,
            int leadA,
            long strideA,
            long b,
            int typeB,
            int leadB,
            long strideB,
            float[] beta,
            long c,
            int typeC,
            int leadC,
            long strideC,
            int batches,
            int computeType,
            int algorithm);

    /** Static, since JNA would wrap what a default method throws. */
    static void check(Cublas cublas, int status, String call) {
        if (status != CUBLAS_STATUS_SUCCESS) {
            throw new CudaException(
                    call + " gave " + cublas.cublasGetStatusName(status), status == CUBLAS_STATUS_ALLOC_FAILED);
        }
    }
}
