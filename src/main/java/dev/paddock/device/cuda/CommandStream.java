package dev.paddock.device.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/** A CUDA stream, used by one thread at a time. */
final class CommandStream {
    /** JCuda shows a handle only to subclasses. */
    private static final class Handle extends CUstream {
        long value() {
            return getNativePointer();
        }
    }

    /** The threads of every kernel's blocks. */
    static final int BLOCK = 256;

    /** What every GPU takes as a kernel's parameters. */
    static final int MOST_ARGUMENTS = 4096 / Long.BYTES;

    private final Driver driver;
    private final Handle stream = new Handle();
    private final ByteBuffer arguments =
            ByteBuffer.allocateDirect(MOST_ARGUMENTS * Long.BYTES).order(ByteOrder.nativeOrder());
    private final Pointer parameters = Pointer.to(Pointer.to(arguments));

    CommandStream(Driver driver) {
        this.driver = driver;
        // A blocking stream would wait for the default one, whose use by anyone would also break a capture.
        Driver.check(JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    }

    long handle() {
        return stream.value();
    }

    /** The driver copies the arguments before it returns. */
    void launch(CUfunction function, int blocks, long[] values) {
        arguments.asLongBuffer().put(values);
        Driver.check(
                JCudaDriver.cuLaunchKernel(function, blocks, 1, 1, BLOCK, 1, 1, 0, stream, parameters, null),
                "cuLaunchKernel");
    }

    void upload(long address, Pointer pinned, long bytes) {
        Driver.check(
                JCudaDriver.cuMemcpyHtoDAsync(Driver.pointer(address), pinned, bytes, stream), "cuMemcpyHtoDAsync");
    }

    void download(Pointer pinned, long address, long bytes) {
        Driver.check(
                JCudaDriver.cuMemcpyDtoHAsync(pinned, Driver.pointer(address), bytes, stream), "cuMemcpyDtoHAsync");
    }

    void synchronize() {
        Driver.check(JCudaDriver.cuStreamSynchronize(stream), "cuStreamSynchronize");
    }

    /** Makes a graph of what the commands would put on this stream. None of it runs. */
    CUgraphExec capture(List<Runnable> commands) {
        CUgraph graph = new CUgraph();
        synchronized (driver) {
            Driver.check(
                    JCudaDriver.cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
                    "cuStreamBeginCapture");
            try {
                commands.forEach(Runnable::run);
            } catch (RuntimeException | Error failure) {
                if (JCudaDriver.cuStreamEndCapture(stream, graph) == CUresult.CUDA_SUCCESS) {
                    JCudaDriver.cuGraphDestroy(graph);
                }
                throw failure;
            }
            Driver.check(JCudaDriver.cuStreamEndCapture(stream, graph), "cuStreamEndCapture");
            CUgraphExec executable = new CUgraphExec();
            int status = JCudaDriver.cuGraphInstantiate(executable, graph, 0);
            JCudaDriver.cuGraphDestroy(graph);
            Driver.check(status, "cuGraphInstantiate");
            return executable;
        }
    }

    void launch(CUgraphExec graph) {
        Driver.check(JCudaDriver.cuGraphLaunch(graph, stream), "cuGraphLaunch");
    }

    void destroy(CUgraphExec graph) {
        synchronized (driver) {
            JCudaDriver.cuGraphExecDestroy(graph);
        }
    }

    void close() {
        JCudaDriver.cuStreamDestroy(stream);
    }
}
