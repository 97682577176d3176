package dev.paddock.cli;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import dev.paddock.repository.SettingsJson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A model's settings, as flags or a file. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class SettingsOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--settings",
            paramLabel = "FILE",
            description = "A JSON file of settings, as for an upload. A flag replaces its key.")
    private @Nullable Path settingsFile;

    @Option(names = "--input", paramLabel = "[NAME=]VALUE", description = "A value of the program to take as an input.")
    private List<String> inputs = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "[NAME=]VALUE",
            description = "A value of the program to give as an output.")
    private List<String> outputs = new ArrayList<>();

    @Option(
            names = "--shape",
            paramLabel = "NAME=SIZES",
            description = "A new shape for an input, as image=-1,3,-1,-1.")
    private List<String> shapes = new ArrayList<>();

    @Option(names = "--device", paramLabel = "DEVICE", description = "auto, cpu, cuda or cuda:N.")
    private @Nullable String device;

    @Option(names = "--precision", paramLabel = "PRECISION", description = "On a GPU: fp32, tf32 or fp16.")
    private @Nullable String precision;

    Settings settings() {
        Settings settings = readFile();
        if (!inputs.isEmpty()) {
            settings = settings.withInputs(pairs("--input", inputs, Function.identity()));
        }
        if (!outputs.isEmpty()) {
            settings = settings.withOutputs(pairs("--output", outputs, Function.identity()));
        }
        if (!shapes.isEmpty()) {
            Map<String, List<Long>> sizes = new LinkedHashMap<>();
            pairs("--shape", shapes, alone -> "").forEach((name, text) -> sizes.put(name, sizes(text)));
            settings = settings.withShapes(sizes);
        }
        if (precision != null) {
            settings = settings.withPrecision(precision);
        }
        return device == null ? settings : settings.withDevice(device);
    }

    /** Splits each {@code NAME=VALUE} at its first equals sign. {@code nameOf} names a value that stands alone. */
    Map<String, String> pairs(String flag, List<String> given, Function<String, String> nameOf) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String pair : given) {
            int sign = pair.indexOf('=');
            String name = sign < 0 ? nameOf.apply(pair) : pair.substring(0, sign);
            if (name.isEmpty()) {
                throw misuse("%s %s needs a name, and then '='.".formatted(flag, pair));
            }
            if (pairs.put(name, pair.substring(sign + 1)) != null) {
                throw misuse("%s gives '%s' twice.".formatted(flag, name));
            }
        }
        return pairs;
    }

    private List<Long> sizes(String text) {
        try {
            return text.isEmpty()
                    ? List.of()
                    : Arrays.stream(text.split(",", -1))
                            .map(size -> Long.valueOf(size.strip()))
                            .toList();
        } catch (NumberFormatException notWhole) {
            throw misuse("--shape takes whole sizes with commas between, not '%s'.".formatted(text));
        }
    }

    private ParameterException misuse(String message) {
        return new ParameterException(command.commandLine(), Printable.line(message));
    }

    private Settings readFile() {
        if (settingsFile == null) {
            return Settings.defaults();
        }
        try {
            byte[] json = Files.readAllBytes(settingsFile);
            // A form's empty field means the defaults, but an empty file is what a failed export leaves.
            if (new String(json, StandardCharsets.UTF_8).isBlank()) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "The settings file %s is empty.".formatted(settingsFile),
                        "Write the settings in it, or leave out --settings.");
            }
            return SettingsJson.parse(json);
        } catch (IOException failure) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The settings file %s cannot be read.".formatted(settingsFile),
                    "Give the path of a JSON file.",
                    failure);
        }
    }
}
