package dev.paddock.device.cuda;

import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** One device, through the driver. The calls that allocate and load need {@link #enter} first, on the same thread. */
final class Driver {
    /** JCuda shows an address only to subclasses. */
    private static final class Address extends CUdeviceptr {
        long value() {
            return getNativePointer();
        }
    }

    private static final int NAME_BYTES = 256;

    private final CUdevice device = new CUdevice();
    private final List<CUmodule> modules = new ArrayList<>();
    private volatile @Nullable CUcontext context;

    Driver(int ordinal) {
        check(JCudaDriver.cuDeviceGet(device, ordinal), "cuDeviceGet");
    }

    /** Returns the version of CUDA that the driver supports, such as 12060. */
    static int start() {
        int status = JCudaDriver.cuInit(0);
        if (status == CUresult.CUDA_ERROR_NO_DEVICE || (status == CUresult.CUDA_SUCCESS && deviceCount() == 0)) {
            String visible = System.getenv("CUDA_VISIBLE_DEVICES");
            throw new CudaException("NVIDIA's driver counts no GPU"
                    + (visible == null ? "" : ", with CUDA_VISIBLE_DEVICES set to '" + visible + "'"));
        }
        check(status, "Starting NVIDIA's driver");
        int[] version = {0};
        check(JCudaDriver.cuDriverGetVersion(version), "cuDriverGetVersion");
        return version[0];
    }

    static int deviceCount() {
        int[] count = {0};
        check(JCudaDriver.cuDeviceGetCount(count), "cuDeviceGetCount");
        return count[0];
    }

    static void check(int status, String call) {
        if (status != CUresult.CUDA_SUCCESS) {
            throw new CudaException(
                    call + " gave " + CUresult.stringFor(status), status == CUresult.CUDA_ERROR_OUT_OF_MEMORY);
        }
    }

    static CUdeviceptr pointer(long address) {
        return new CUdeviceptr().withByteOffset(address);
    }

    String name() {
        byte[] name = new byte[NAME_BYTES];
        check(JCudaDriver.cuDeviceGetName(name, name.length, device), "cuDeviceGetName");
        return com.sun.jna.Native.toString(name);
    }

    long totalMemory() {
        long[] bytes = {0};
        check(JCudaDriver.cuDeviceTotalMem(bytes, device), "cuDeviceTotalMem");
        return bytes[0];
    }

    /** The compute capability as NVRTC counts it, such as 75. */
    int architecture() {
        return 10 * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }

    private int attribute(int which) {
        int[] value = {0};
        check(JCudaDriver.cuDeviceGetAttribute(value, which, device), "cuDeviceGetAttribute");
        return value[0];
    }

    /** Makes the device's primary context, which cuBLAS and cuDNN share, the calling thread's. */
    void enter() {
        CUcontext known = context;
        check(JCudaDriver.cuCtxSetCurrent(known != null ? known : retain()), "cuCtxSetCurrent");
    }

    private synchronized CUcontext retain() {
        CUcontext retained = context;
        if (retained == null) {
            retained = new CUcontext();
            check(JCudaDriver.cuDevicePrimaryCtxRetain(retained, device), "cuDevicePrimaryCtxRetain");
            context = retained;
        }
        return retained;
    }

    boolean wasEntered() {
        return context != null;
    }

    // What follows may synchronise the whole device, which a capture on another thread must not meet.
    // So these calls and captures take turns, by this object's lock.

    /** Fails if the context is ruined. */
    synchronized void probe() {
        check(JCudaDriver.cuCtxSynchronize(), "cuCtxSynchronize");
    }

    /** Aligned to 256 bytes, or 0 if the device is full. */
    synchronized long allocate(long bytes) {
        Address address = new Address();
        int status = JCudaDriver.cuMemAlloc(address, bytes);
        if (status == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            return 0;
        }
        check(status, "cuMemAlloc");
        return address.value();
    }

    /** It fails only on a device that is lost, which the next run finds out. */
    synchronized void free(long address) {
        JCudaDriver.cuMemFree(pointer(address));
    }

    synchronized Pointer allocatePinned(int bytes) {
        Pointer pinned = new Pointer();
        check(JCudaDriver.cuMemHostAlloc(pinned, bytes, 0), "cuMemHostAlloc");
        return pinned;
    }

    synchronized void freePinned(Pointer pinned) {
        JCudaDriver.cuMemFreeHost(pinned);
    }

    synchronized CUfunction load(byte[] cubin) {
        CUmodule module = new CUmodule();
        check(JCudaDriver.cuModuleLoadData(module, cubin), "cuModuleLoadData");
        modules.add(module);
        CUfunction function = new CUfunction();
        check(JCudaDriver.cuModuleGetFunction(function, module, "run"), "cuModuleGetFunction");
        return function;
    }

    synchronized void release() {
        modules.forEach(JCudaDriver::cuModuleUnload);
        modules.clear();
        JCudaDriver.cuDevicePrimaryCtxRelease(device);
        context = null;
    }
}
