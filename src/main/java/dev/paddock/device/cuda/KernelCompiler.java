package dev.paddock.device.cuda;

import com.sun.jna.Native;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/** Compiles kernels to machine code, which unlike PTX also loads in a driver older than NVRTC, and keeps it on disk. */
final class KernelCompiler {
    private static final int DIGEST_BYTES = 32;

    private final Nvrtc nvrtc;
    private final Path cache;
    private final String version;

    KernelCompiler(Nvrtc nvrtc, Path cache) {
        this.nvrtc = nvrtc;
        this.cache = cache;
        this.version = version(nvrtc);
    }

    /** Such as {@code 13.0}. */
    static String version(Nvrtc nvrtc) {
        int[] major = {0};
        int[] minor = {0};
        check(nvrtc, nvrtc.nvrtcVersion(major, minor));
        return major[0] + "." + minor[0];
    }

    Optional<String> whyUnsupported(int architecture) {
        int[] count = {0};
        check(nvrtc, nvrtc.nvrtcGetNumSupportedArchs(count));
        int[] supported = new int[count[0]];
        check(nvrtc, nvrtc.nvrtcGetSupportedArchs(supported));
        return Arrays.stream(supported).anyMatch(known -> known == architecture)
                ? Optional.empty()
                : Optional.of(
                        "NVRTC %s cannot compile for this GPU, which is sm_%s. Install CUDA libraries that support it."
                                .formatted(version, architecture));
    }

    byte[] cubin(String source, int architecture) {
        String[] options = {"--gpu-architecture=sm_" + architecture, "--std=c++17", "--disable-warnings"};
        byte[] key = digest((version + Arrays.toString(options) + source).getBytes(StandardCharsets.UTF_8));
        Path file = cache.resolve(HexFormat.of().formatHex(key));
        return read(file).orElseGet(() -> write(file, compile(source, options)));
    }

    private byte[] compile(String source, String[] options) {
        long[] program = {0};
        check(nvrtc, nvrtc.nvrtcCreateProgram(program, source, "kernel.cu", 0, 0, 0));
        try {
            long[] size = {0};
            int status = nvrtc.nvrtcCompileProgram(program[0], options.length, options);
            if (status != Nvrtc.NVRTC_SUCCESS) {
                check(nvrtc, nvrtc.nvrtcGetProgramLogSize(program[0], size));
                byte[] log = new byte[(int) size[0] + 1];
                check(nvrtc, nvrtc.nvrtcGetProgramLog(program[0], log));
                throw new CudaException("NVRTC gave " + nvrtc.nvrtcGetErrorString(status) + ": "
                        + Native.toString(log).strip());
            }
            check(nvrtc, nvrtc.nvrtcGetCUBINSize(program[0], size));
            byte[] cubin = new byte[(int) size[0]];
            check(nvrtc, nvrtc.nvrtcGetCUBIN(program[0], cubin));
            return cubin;
        } finally {
            nvrtc.nvrtcDestroyProgram(program);
        }
    }

    /** A file starts with the digest of the rest, since the driver may crash on a damaged kernel. */
    private static Optional<byte[]> read(Path file) {
        try {
            byte[] stored = Files.readAllBytes(file);
            byte[] cubin = Arrays.copyOfRange(stored, Math.min(DIGEST_BYTES, stored.length), stored.length);
            return Arrays.equals(Arrays.copyOf(stored, DIGEST_BYTES), digest(cubin))
                    ? Optional.of(cubin)
                    : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    private byte[] write(Path file, byte[] cubin) {
        try {
            Files.createDirectories(cache);
            Path draft = Files.createTempFile(cache, "draft", "");
            try {
                Files.write(
                        draft,
                        ByteBuffer.allocate(DIGEST_BYTES + cubin.length)
                                .put(digest(cubin))
                                .put(cubin)
                                .array());
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException readOnly) {
            System.getLogger(KernelCompiler.class.getName())
                    .log(System.Logger.Level.DEBUG, "A kernel was not cached.", readOnly);
        }
        return cubin;
    }

    private static byte[] digest(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static void check(Nvrtc nvrtc, int status) {
        if (status != Nvrtc.NVRTC_SUCCESS) {
            throw new CudaException("NVRTC gave " + nvrtc.nvrtcGetErrorString(status));
        }
    }
}
