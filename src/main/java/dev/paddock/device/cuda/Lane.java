package dev.paddock.device.cuda;

import java.util.ArrayDeque;
import java.util.Deque;

/** What one run at a time has to itself: a stream, the libraries' handles on it, memory, and captured graphs. */
final class Lane {
    /** What NVIDIA recommends for cuBLAS: 32 MiB from Hopper on, and 4 MiB before. */
    private static final int HOPPER = 90;

    final CommandStream stream;
    final BlockPool pool;
    final Staging staging;
    final Replays replays;
    final Cublas cublas;
    final long blas;
    final CudnnHandle dnn;

    private final Deque<Runnable> cleanups = new ArrayDeque<>();

    Lane(Gpu gpu, Driver driver, Libraries libraries) {
        cublas = libraries.cublas();
        pool = new BlockPool(gpu.memory());
        long workspaceBytes = gpu.architecture() >= HOPPER ? 32 << 20 : 4 << 20;
        long workspace = gpu.allocate(workspaceBytes, null);
        cleanups.push(() -> gpu.memory().free(workspace));
        try {
            synchronized (driver) {
                stream = new CommandStream(driver);
                cleanups.push(stream::close);
                staging = new Staging(driver);
                cleanups.push(staging::close);
                long[] handle = {0};
                Cublas.check(cublas, cublas.cublasCreate_v2(handle), "cublasCreate");
                blas = handle[0];
                cleanups.push(() -> cublas.cublasDestroy_v2(handle[0]));
                // Otherwise it may add the partial sums of a float16 product in float16.
                int math = Cublas.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
                Cublas.check(cublas, cublas.cublasSetMathMode(blas, math), "cublasSetMathMode");
                // In this order, as setting the stream resets the workspace. Without one, cuBLAS allocates in a
                // capture.
                Cublas.check(cublas, cublas.cublasSetStream_v2(blas, stream.handle()), "cublasSetStream");
                Cublas.check(
                        cublas, cublas.cublasSetWorkspace_v2(blas, workspace, workspaceBytes), "cublasSetWorkspace");
                dnn = new CudnnHandle(libraries.cudnn(), stream.handle(), cleanups::push);
            }
        } catch (CudaException failure) {
            cleanups.forEach(Runnable::run);
            throw failure;
        }
        replays = new Replays(stream);
    }

    /** Gives back the memory that no value holds, and so the graphs that point into it. The stream must be idle. */
    void trim() {
        replays.clear();
        pool.trim();
    }

    void close() {
        trim();
        cleanups.forEach(Runnable::run);
    }
}
