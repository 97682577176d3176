package dev.paddock.device.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import dev.paddock.kernel.Sliding;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the bindings and kernels to NVIDIA's own headers and libraries, as far as that needs no GPU. NVIDIA_PACKAGES
 * names a folder with their Python packages. It must run in a JVM of its own, after the tests that use the stand-in.
 */
@EnabledIfEnvironmentVariable(named = "NVIDIA_PACKAGES", matches = ".+", disabledReason = "It needs NVIDIA's libraries")
class NvidiaLibrariesTest {
    /** Reduces a C function's type to a letter for its result and each parameter, to compare with {@link #LETTERS}. */
    private static final String SIGNATURES = """
            #include <string_view>
            #include <type_traits>
            template <class T> constexpr bool fits(char java) {
                if constexpr (std::is_pointer_v<T>) {
                    using To = std::remove_cv_t<std::remove_pointer_t<T>>;
                    if constexpr (std::is_void_v<To>) return java == 'l' || java == 'F';
                    else if constexpr (std::is_same_v<To, char>) return java == 'C';
                    else if constexpr (std::is_same_v<To, const char*>) return java == 'S' || java == 'l';
                    else if constexpr (std::is_class_v<To>) return java == 'l';
                    else return java == (sizeof(To) == 4 ? 'I' : 'L');
                } else if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 8 && java == 'd';
                else return java == (sizeof(T) == 4 ? 'i' : sizeof(T) == 8 ? 'l' : '?');
            }
            template <class R, class... P> constexpr bool matches(R (*)(P...), std::string_view java) {
                int at = 0;
                return java.size() == 1 + sizeof...(P) && fits<R>(java[0]) && (fits<P>(java[++at]) && ...);
            }
            """;

    private static final Map<Class<?>, String> LETTERS = Map.of(
            int.class,
            "i",
            long.class,
            "l",
            double.class,
            "d",
            int[].class,
            "I",
            long[].class,
            "L",
            float[].class,
            "F",
            byte[].class,
            "C",
            String.class,
            "C",
            String[].class,
            "S");

    private final Path packages = Path.of(System.getenv("NVIDIA_PACKAGES"));
    private final GpuOptions options = GpuOptions.of(Map.of("PADDOCK_CUDA_PATH", packages.toString()));
    private final int cuda = options.find("libnvrtc.so.13").isPresent() ? 13 : 12;

    private Path library(String file) {
        Optional<Path> found = options.find(file);
        assumeTrue(found.isPresent(), file + " is not installed");
        return found.orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "Nvrtc, nvrtc.h, libnvrtc.so.%s",
        "Cublas, cublas_v2.h, libcublas.so.%s",
        "Cudnn, cudnn.h, libcudnn.so.9"
    })
    void everyBoundFunctionAndConstantIsNvidias(String name, String header, String file, @TempDir Path folder)
            throws Exception {
        NativeLibrary real =
                NativeLibrary.getInstance(library(file.formatted(cuda)).toString());
        Class<?> binding =
                Class.forName(getClass().getPackageName() + "." + name).asSubclass(Library.class);
        StringBuilder source = new StringBuilder("#include <" + header + ">\n" + SIGNATURES);
        for (Method method : binding.getDeclaredMethods()) {
            if (Modifier.isAbstract(method.getModifiers())) {
                assertThat(real.getFunction(method.getName())).isNotNull();
                source.append("static_assert(matches(%s, \"%s\"));\n".formatted(exported(method), signature(method)));
            }
        }
        for (Field constant : binding.getDeclaredFields()) {
            source.append("static_assert(%s == %s);\n".formatted(constant.getName(), constant.get(null)));
        }
        Path check = Files.writeString(folder.resolve("check.cpp"), source);
        List<String> command = new ArrayList<>(List.of("g++", "-std=c++20", "-w", "-fsyntax-only", check.toString()));
        try (Stream<Path> parts = Files.list(packages.resolve("nvidia"))) {
            parts.forEach(part -> command.add("-I" + part.resolve("include")));
        }
        StandIn.execute(command.toArray(String[]::new));
    }

    /** C++ sees a second form of each matrix product, with an older type for the last parameter but one. */
    private static String exported(Method method) {
        int before = method.getParameterCount() - 2;
        return !method.getName().startsWith("cublasGemm")
                ? method.getName()
                : "[]{ return ([]<%s>(cublasStatus_t (*f)(%s, cublasComputeType_t, cublasGemmAlgo_t)) { return f; })(%s); }()"
                        .formatted(numbered("class P", before), numbered("P", before), method.getName());
    }

    private static String numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).collect(Collectors.joining(", "));
    }

    private static String signature(Method method) {
        return Stream.concat(Stream.of(method.getReturnType()), Stream.of(method.getParameterTypes()))
                .map(LETTERS::get)
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @ValueSource(ints = {75, 90})
    void nvrtcCompilesEveryKernelThatTheStandInHasRun(int architecture) throws IOException {
        KernelCompiler compiler = new KernelCompiler(Libraries.nvrtc(options, cuda), packages.resolve("kernels"));
        assertThat(compiler.whyUnsupported(architecture)).isEmpty();
        List<String> sources = texts(StandIn.FOLDER.resolve("kernels"));
        assertThat(texts(Path.of("src/main/resources/dev/paddock/device/cuda")))
                .isNotEmpty()
                .allMatch(template -> sources.stream().anyMatch(source -> source.contains(template)));
        sources.parallelStream()
                .forEach(source ->
                        assertThat(compiler.cubin(source, architecture)).startsWith(0x7f, 'E', 'L', 'F'));
        assertThatThrownBy(() -> compiler.cubin("nonsense", architecture))
                .hasMessageContaining("NVRTC_ERROR_COMPILATION")
                .hasMessageContaining("kernel.cu(1)");
    }

    private static List<String> texts(Path folder) throws IOException {
        List<String> texts = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file :
                    files.filter(file -> file.toString().endsWith(".cu")).toList()) {
                texts.add(Files.readString(file));
            }
        }
        return texts;
    }

    /** Descriptors are host memory, so cuDNN checks them with no GPU. */
    @Test
    void cudnnAcceptsOurDescriptors() {
        library("libcudnn.so.9");
        Cudnn real = Libraries.bind(options, "libcudnn.so.9", "cuDNN", Cudnn.class);
        assertThat(real.cudnnGetCudartVersion() / 1000).isEqualTo(cuda);
        Set<String> called = new TreeSet<>();
        Cudnn withoutDevice = (Cudnn) Proxy.newProxyInstance(
                Cudnn.class.getClassLoader(), new Class<?>[] {Cudnn.class}, (proxy, method, arguments) -> {
                    boolean onHost = method.getName().matches(".*Descriptor|cudnnSetConvolution.*");
                    called.add(method.getName());
                    return onHost ? method.invoke(real, arguments) : (Object) Cudnn.CUDNN_STATUS_SUCCESS;
                });
        List<Runnable> cleanups = new ArrayList<>();
        CudnnHandle handle = new CudnnHandle(withoutDevice, 0, cleanups::add);
        Sliding axis = new Sliding(224, 112, 7, 2, 1, 3);
        for (Precision precision : Precision.values()) {
            for (CudnnHandle.Method method : CudnnHandle.Method.values()) {
                CudnnHandle.Geometry geometry = new CudnnHandle.Geometry(precision, 2, 6, 64, 2, axis, axis);
                assertThat(handle.convolve(geometry, method, new CudnnHandle.Operands(0, 0, 0, 0, 0), 0, 0))
                        .as("%s %s", precision, method)
                        .isTrue();
            }
        }
        assertThat(handle.workspace(
                        new CudnnHandle.Geometry(Precision.FP32, 1, 3, 3, 1, axis, new Sliding(9, 9, 1, 1, 1, -1)),
                        CudnnHandle.Method.IMPLICIT))
                .isEqualTo(CudnnHandle.DECLINED);
        cleanups.forEach(Runnable::run);
        assertThat(called).contains("cudnnSetActivationDescriptor", "cudnnSetConvolutionMathType");
    }
}
