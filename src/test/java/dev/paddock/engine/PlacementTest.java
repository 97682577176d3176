package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.device.cuda.StandIn;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementTest {
    private static final Path DIGITS = Path.of("models/digits");

    private static Model load(Engine engine, String device) {
        return engine.load(DIGITS, Settings.defaults().withDevice(device));
    }

    private static void assertRefused(Runnable action, ErrorCode code, String... words) {
        assertThatThrownBy(action::run)
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private static void assertAnswersAsTheCpu(Engine engine, Model model, RunOptions options, double tolerance) {
        Map<String, Tensor> inputs = MadeUpInputs.ones(model.inputs(), 28);
        try (Model reference = load(engine, "cpu")) {
            assertThat(model.run(inputs, options).get(0).tensor().toDoubleArray())
                    .containsExactly(
                            reference.run(inputs).get(0).tensor().toDoubleArray(),
                            org.assertj.core.api.Assertions.within(tolerance));
        }
    }

    private static void assertAnswersAsTheCpu(Engine engine, Model model) {
        assertAnswersAsTheCpu(engine, model, RunOptions.defaults(), 1e-5);
    }

    @Test
    void badSettingsAreRefusedByName() {
        assertRefused(() -> Settings.defaults().withPrecision("int4"), ErrorCode.BAD_SETTINGS, "int4", "fp16");
        for (String share : List.of("0", "1.5", "-1", "most", "NaN")) {
            assertRefused(
                    () -> Engine.builder()
                            .environment(Map.of("PADDOCK_CUDA_MEMORY", share))
                            .build(),
                    ErrorCode.BAD_SETTINGS,
                    share);
        }
        try (Engine engine = Engine.builder().build()) {
            assertRefused(() -> load(engine, "tpu"), ErrorCode.BAD_SETTINGS, "tpu");
            assertRefused(() -> load(engine, "cuda:99"), ErrorCode.DEVICE_UNAVAILABLE, "cuda:99");
        }
    }

    @Nested
    @ExtendWith(StandIn.class)
    class WithTheStandIn {
        private Engine engine() {
            return Engine.builder().environment(StandIn.environment()).build();
        }

        private void assertNoGpu(Engine engine, String reason) {
            try (engine;
                    Model model = load(engine, "auto")) {
                assertThat(engine.devices().get(1).problem()).contains(reason);
                assertThat(model.device()).isEqualTo("cpu");
                assertRefused(() -> load(engine, "cuda"), ErrorCode.DEVICE_UNAVAILABLE, reason);
            }
        }

        @Test
        void whatIsMissingIsAReasonAndNoFailure(@TempDir Path folder) throws IOException {
            assertNoGpu(Engine.builder().environment(Map.of()).build(), "no NVIDIA GPU");
            StandIn.machine(0, 0);
            assertNoGpu(engine(), "counts no GPU");
            StandIn.machine(1, 0);
            StandIn.fail("cuInit", 803, 1);
            assertNoGpu(engine(), "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH");
            StandIn.fail("cudnnGetCudartVersion", 14_000, 1);
            assertNoGpu(engine(), "built for CUDA 14");
            Files.createSymbolicLink(
                    folder.resolve("libcuda.so.1"),
                    Path.of(StandIn.environment().get("PADDOCK_CUDA_PATH"), "libcuda.so.1"));
            Files.writeString(folder.resolve("libcudnn.so.9"), "not a library");
            assertNoGpu(
                    Engine.builder()
                            .environment(Map.of("PADDOCK_CUDA_PATH", folder.toString()))
                            .build(),
                    "cuDNN 9 could not be loaded");
        }

        @ParameterizedTest
        @ValueSource(strings = {"fp32", "tf32", "fp16"})
        void autoTakesTheGpuAndGivesItsMemoryBack(String precision) {
            try (Engine engine = engine()) {
                long loaded;
                try (Model model = engine.load(DIGITS, Settings.defaults().withPrecision(precision))) {
                    assertThat(model.placement()).isEqualTo(new Placement(List.of("cuda:0"), List.of(), List.of()));
                    assertAnswersAsTheCpu(engine, model, RunOptions.defaults(), precision.equals("fp32") ? 1e-5 : 1e-2);
                    loaded = engine.devices().get(1).usedMemoryBytes();
                }
                assertThat(engine.devices().get(1).usedMemoryBytes()).isLessThan(loaded - 10_000);
            }
        }

        @Test
        void theCpuAloneStartsNoDriver() {
            try (Engine engine = engine();
                    Model model = load(engine, "cpu")) {
                assertThat(model.device()).isEqualTo("cpu");
                assertThat(StandIn.calls("cuInit")).isZero();
            }
        }

        @Test
        void aRunGoesToTheGpuThatItNames() {
            StandIn.machine(3, 64 * StandIn.MEGABYTE);
            try (Engine engine = engine();
                    Model everywhere = load(engine, "cuda");
                    Model last = load(engine, "cuda:2")) {
                assertThat(engine.devices())
                        .extracting(Device::name)
                        .containsExactly("cpu", "cuda:0", "cuda:1", "cuda:2");
                assertThat(everywhere.placement().devices()).containsExactly("cuda:0", "cuda:1", "cuda:2");
                assertThat(last.device()).isEqualTo("cuda:2");
                assertRefused(() -> load(engine, "cuda:3"), ErrorCode.DEVICE_UNAVAILABLE, "cuda:0, cuda:1, cuda:2");

                StandIn.fail("cuStreamSynchronize", StandIn.ILLEGAL_ADDRESS, 1);
                assertAnswersAsTheCpu(engine, everywhere, RunOptions.defaults().withDevice("cuda:1"), 1e-5);
                assertThat(everywhere.placement().devices()).containsExactly("cuda:0", "cuda:2");
                assertThat(engine.devices()).extracting(Device::isAvailable).containsExactly(true, true, false, true);
            }
        }

        @Test
        void aFatalErrorMovesAutoModelsToTheCpu() {
            try (Engine engine = engine();
                    Model free = load(engine, "auto");
                    Model bound = load(engine, "cuda")) {
                StandIn.fail("cuStreamSynchronize", StandIn.ILLEGAL_ADDRESS, 1);
                assertAnswersAsTheCpu(engine, free);
                assertThat(free.device()).isEqualTo("cpu");
                assertThat(free.placement().notes()).singleElement().asString().contains("cuda:0 failed");
                assertThat(bound.placement().devices()).isEmpty();
                assertRefused(() -> assertAnswersAsTheCpu(engine, bound), ErrorCode.UNAVAILABLE, "cuda:0 failed");
                assertFallsBack(engine, "cuda:0 failed");
            }
        }

        @Test
        void aModelThatDoesNotFitStaysOnTheCpu() {
            StandIn.machine(1, 4 * StandIn.MEGABYTE + 1000);
            try (Engine engine = engine()) {
                assertFallsBack(engine, "ran out of memory");
            }
        }

        @Test
        void aModelThatTossesCoinsGetsTheGpuHoweverTheyFall() {
            Path coins = Samples.folder("linalg-more/random-but-certain.legacy-2.6");
            try (Engine engine = engine()) {
                for (int attempt = 0; attempt < 20; attempt++) {
                    try (Model model = engine.load(coins, Settings.defaults().withDevice("cuda"))) {
                        assertThat(model.placement().notes())
                                .singleElement()
                                .asString()
                                .contains("Some outputs are random");
                    }
                }
            }
        }

        @Test
        void aModelThatAnswersWronglyStaysOnTheCpu() {
            StandIn.fail("enqueue", 1, StandIn.ALWAYS);
            try (Engine engine = engine()) {
                assertFallsBack(engine, "differs from the CPU's");
            }
        }

        @ParameterizedTest
        @ValueSource(
                strings = {
                    "cuDevicePrimaryCtxRetain",
                    "cuStreamCreate",
                    "cublasCreate_v2",
                    "cudnnCreate",
                    "nvrtcCompileProgram",
                    "cuModuleLoadData"
                })
        void aGpuThatCannotStartLeavesAModelOnTheCpu(String call) {
            StandIn.fail(call, 1, StandIn.ALWAYS);
            Map<String, String> uncached = new HashMap<>(StandIn.environment());
            uncached.put("PADDOCK_CUDA_CACHE", DIGITS.resolve("request.json").toString());
            try (Engine engine = Engine.builder().environment(uncached).build()) {
                assertFallsBack(engine, "A call on cuda:0 failed");
            }
        }

        private void assertFallsBack(Engine engine, String reason) {
            try (Model model = load(engine, "auto")) {
                assertThat(model.device()).isEqualTo("cpu");
                assertThat(model.placement().notes()).singleElement().asString().contains(reason);
                assertAnswersAsTheCpu(engine, model);
            }
            assertRefused(() -> load(engine, "cuda"), ErrorCode.DEVICE_UNAVAILABLE, reason);
        }
    }
}
