package dev.paddock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.engine.Samples;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class WithoutVectorsTest {
    @Test
    void aJvmWithoutTheVectorModuleRunsAnImageModelOnThePlainKernels() throws IOException, InterruptedException {
        Process check = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Paddock.class.getName(),
                        "check",
                        Samples.DIGITS.toString())
                .redirectErrorStream(true)
                .start();

        String printed = new String(check.getInputStream().readAllBytes(), UTF_8);

        assertThat(check.waitFor()).as(printed).isZero();
        assertThat(printed).contains("Using the plain kernels", "Trial run");
    }
}
