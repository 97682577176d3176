package dev.paddock.device.cuda;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** NVIDIA's libraries, all for one major version of CUDA. */
record Libraries(Nvrtc nvrtc, Cublas cublas, Cudnn cudnn) {
    static final String DRIVER = "libcuda.so.1";
    private static final int OLDEST_CUDA = 12;
    private static final int PER_MAJOR = 1000;

    /** JNA unloads a library that nothing refers to, which CUDA's do not survive. */
    private static final Set<NativeLibrary> LOADED = ConcurrentHashMap.newKeySet();

    static Libraries load(GpuOptions options) {
        // JCuda's own library then finds this one by name.
        open(options, DRIVER, "NVIDIA's driver");
        int driver = Driver.start() / PER_MAJOR;
        Cudnn cudnn = bind(options, "libcudnn.so.9", "cuDNN 9", Cudnn.class);
        // cuDNN has one name for all versions of CUDA, and loads the other two for the version that it was built with.
        long cuda = cudnn.cudnnGetCudartVersion() / PER_MAJOR;
        if (cuda < OLDEST_CUDA || cuda > driver) {
            throw new CudaException(
                    "cuDNN was built for CUDA %s, but the driver supports CUDA %s and Paddock needs %s or later"
                            .formatted(cuda, driver, OLDEST_CUDA));
        }
        return new Libraries(
                nvrtc(options, cuda), bind(options, "libcublas.so." + cuda, "cuBLAS", Cublas.class), cudnn);
    }

    static Nvrtc nvrtc(GpuOptions options, long cuda) {
        Nvrtc nvrtc = bind(options, "libnvrtc.so." + cuda, "NVRTC", Nvrtc.class);
        // Some builds do not look for this part beside themselves.
        String builtins = "libnvrtc-builtins.so." + KernelCompiler.version(nvrtc);
        options.find(builtins).ifPresent(found -> open(options, builtins, "NVRTC"));
        return nvrtc;
    }

    static <T extends Library> T bind(GpuOptions options, String file, String name, Class<T> type) {
        T bound = Native.load(open(options, file, name), type);
        LOADED.add(Native.getNativeLibrary(bound));
        return bound;
    }

    private static String open(GpuOptions options, String file, String name) {
        String location = options.find(file).map(Path::toString).orElse(file);
        try {
            LOADED.add(NativeLibrary.getInstance(location));
            return location;
        } catch (UnsatisfiedLinkError missing) {
            throw new CudaException("%s could not be loaded (%s). Install it, or name its folder in PADDOCK_CUDA_PATH"
                    .formatted(name, summary(missing)));
        }
    }

    /** The line that tells the cause: JNA and JCuda report every attempt that they made. */
    static String summary(LinkageError error) {
        List<String> lines = String.valueOf(error.getMessage()).lines().toList();
        return lines.stream()
                .filter(line -> line.contains(".so") && !line.endsWith(":"))
                .findFirst()
                .orElse(lines.isEmpty() ? error.toString() : lines.get(0))
                .strip();
    }
}
