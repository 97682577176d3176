package dev.paddock.device.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Library;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives a test the stand-in of {@code src/test/cuda}, and fails it if it broke a rule of CUDA's or leaked. */
public final class StandIn implements BeforeEachCallback, AfterEachCallback {
    public static final int OUT_OF_MEMORY = 2;
    /** Ruins the device, unlike other failures. */
    public static final int ILLEGAL_ADDRESS = 700;

    public static final int ALWAYS = Integer.MAX_VALUE;
    public static final long MEGABYTE = 1 << 20;
    static final Path FOLDER = Path.of("target/cuda-stand-in").toAbsolutePath();

    interface Controls extends Library {
        void standInReset(int devices, long freeBytes);

        void standInFail(String call, int status, int times);

        long standInCalls(String call);

        String standInViolations();

        long standInLeaks();
    }

    private static Controls controls;
    private boolean started;

    static boolean hasCompiler() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "g++")));
    }

    static void execute(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), java.nio.charset.StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    public static Map<String, String> environment() {
        return Map.of(
                "PADDOCK_CUDA_PATH",
                FOLDER.toString(),
                "PADDOCK_CUDA_CACHE",
                FOLDER.resolve("cache").toString());
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException, InterruptedException {
        assumeTrue(
                System.getProperty("os.name").equals("Linux")
                        && System.getProperty("os.arch").equals("amd64"),
                "JCuda is for Linux on x86-64");
        assumeTrue(hasCompiler(), "The stand-in needs g++");
        assumeFalse(Gpus.hasDriver(), "One process cannot hold both the stand-in and the real driver");
        if (controls == null) {
            execute("src/test/cuda/build", FOLDER.toString());
            controls = Libraries.bind(GpuOptions.of(environment()), Libraries.DRIVER, "The stand-in", Controls.class);
        }
        started = true;
        machine(1, 1024 * MEGABYTE);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (started) {
            assertThat(controls.standInViolations()).isEmpty();
            assertThat(controls.standInLeaks())
                    .as("handles and allocations left")
                    .isZero();
        }
    }

    /** Also forgets the counts, planted failures and violations. */
    public static void machine(int devices, long freeBytes) {
        controls.standInReset(devices, freeBytes);
    }

    /** Makes the next calls of a function return {@code status}. Failing {@code enqueue} drops work without a word. */
    public static void fail(String call, int status, int times) {
        controls.standInFail(call, status, times);
    }

    public static long calls(String call) {
        return controls.standInCalls(call);
    }

    static String violations() {
        return controls.standInViolations();
    }
}
