package dev.paddock.device.cuda;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/**
 * A kernel's text.
 *
 * @param template the name of a {@code .cu} resource
 * @param preamble the macros and the chain that the template uses
 * @param arguments how many fields its struct must have
 */
record KernelSource(String template, String preamble, int arguments) {
    String text() {
        return """
                #define BLOCK %s
                %s
                %s
                %s
                static_assert(sizeof(Arguments) == 8 * %s, "The host passes other arguments.");
                """.formatted(
                        CommandStream.BLOCK, resource("common.cuh"), preamble, resource(template + ".cu"), arguments);
    }

    private static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(KernelSource.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
