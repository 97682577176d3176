package dev.paddock.device.cuda;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** This machine's GPUs. Where there are none, finding that out loads no native code. */
public final class Gpus implements AutoCloseable {
    /** The driver's device file on Linux, and on Windows' subsystem for it. */
    private static final List<Path> DEVICE_FILES = List.of(Path.of("/dev/nvidiactl"), Path.of("/dev/dxg"));

    private final List<Gpu> all;
    private final String whyNone;

    private Gpus(List<Gpu> all, String whyNone) {
        this.all = all;
        this.whyNone = whyNone;
    }

    /** Never fails: what is missing becomes {@link #whyNone}. The driver applies {@code CUDA_VISIBLE_DEVICES}. */
    public static Gpus discover(GpuOptions options) {
        if (!System.getProperty("os.name").equals("Linux")
                || !System.getProperty("os.arch").equals("amd64")) {
            return none("Paddock uses GPUs only on Linux on x86-64.");
        }
        if (!hasDriver() && options.find(Libraries.DRIVER).isEmpty()) {
            return none("This machine has no NVIDIA GPU, or its driver is not loaded: there is no /dev/nvidiactl.");
        }
        try {
            Libraries libraries = Libraries.load(options);
            KernelCompiler compiler = new KernelCompiler(libraries.nvrtc(), options.kernelCache());
            return new Gpus(
                    IntStream.range(0, Driver.deviceCount())
                            .mapToObj(ordinal -> new Gpu(ordinal, libraries, compiler, options.memoryShare()))
                            .toList(),
                    "");
        } catch (CudaException missing) {
            return none(missing.sentence());
        } catch (NoClassDefFoundError missing) {
            return none("JCuda or JNA is not on the class path, or could not start: " + missing.getMessage() + ".");
        } catch (LinkageError broken) {
            return none("The GPU's libraries could not be linked: " + Libraries.summary(broken) + ".");
        }
    }

    static boolean hasDriver() {
        return DEVICE_FILES.stream().anyMatch(Files::exists);
    }

    private static Gpus none(String reason) {
        return new Gpus(List.of(), reason);
    }

    public List<Gpu> all() {
        return all;
    }

    /** Why {@link #all} is empty, in whole sentences. */
    public String whyNone() {
        return whyNone;
    }

    @Override
    public void close() {
        all.forEach(Gpu::close);
    }
}
