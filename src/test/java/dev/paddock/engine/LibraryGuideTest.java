package dev.paddock.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryGuideTest {
    @Test
    void itsExampleCompilesAndRuns(@TempDir Path folder) throws IOException, ReflectiveOperationException {
        Matcher example = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("docs/library.md")));
        assertThat(example.find()).isTrue();
        Path source = Files.writeString(folder.resolve("Example.java"), example.group(1));
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        null,
                        complaints,
                        "-proc:none",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString());

        assertThat(status).as(complaints.toString(StandardCharsets.UTF_8)).isZero();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream console = System.out;
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            Object arguments = new String[] {Samples.DIGITS.toString()};
            loader.loadClass("Example").getMethod("main", String[].class).invoke(null, arguments);
        } finally {
            System.setOut(console);
        }
        double[] scores = Arrays.stream(printed.toString(StandardCharsets.UTF_8)
                        .replaceAll("[\\[\\]]", "")
                        .split(","))
                .mapToDouble(Double::parseDouble)
                .toArray();
        assertThat(scores).hasSize(10);
        assertThat(Arrays.stream(scores).sum()).isCloseTo(1, within(1e-5));
    }
}
