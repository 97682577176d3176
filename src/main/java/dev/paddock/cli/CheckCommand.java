package dev.paddock.cli;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import dev.paddock.inference.WarmModel;
import dev.paddock.repository.SettingsJson;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Loads a model just as an upload would, with no server. */
@Command(name = "check", description = "Says whether a model will run: its signature, or why not.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class CheckCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "PATH", description = "A model's folder, archive or program file.")
    private Path path;

    @Option(names = "--settings", paramLabel = "FILE", description = "A JSON file of settings, as for an upload.")
    private @Nullable Path settingsFile;

    @Override
    public void run() {
        if (!Files.exists(path)) {
            throw new PaddockException(
                    ErrorCode.NOT_FOUND,
                    "There is nothing at %s.".formatted(path),
                    "Give a model's folder, archive or program file.");
        }
        Settings settings = readSettings();
        PrintWriter out = command.commandLine().getOut();
        try (Engine engine = Engine.builder().build()) {
            WarmModel loaded = WarmModel.load(() -> engine.load(path, settings));
            try (Model model = loaded.model()) {
                out.printf("%s can be served.%n", Printable.line(path));
                out.printf("Format:    %s%nDevice:    %s%n", model.format(), model.device());
                print("Input: ", model.inputs(), out);
                print("Output:", model.outputs(), out);
                out.printf(
                        "Trial run: %s%n",
                        loaded.whyCold()
                                .map(why -> "skipped. " + Printable.line(why))
                                .orElse("passed"));
                out.flush();
            }
        }
    }

    private Settings readSettings() {
        try {
            return settingsFile == null ? Settings.defaults() : SettingsJson.parse(Files.readAllBytes(settingsFile));
        } catch (IOException failure) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The settings file %s cannot be read.".formatted(settingsFile),
                    "Give the path of a JSON file.",
                    failure);
        }
    }

    private static void print(String side, List<TensorSpec> specs, PrintWriter out) {
        for (TensorSpec spec : specs) {
            String sequences = spec.lodLevels() > 0 ? ", LoD level " + spec.lodLevels() : "";
            out.printf("%s    %s %s %s%s%n", side, Printable.line(spec.name()), spec.dtype(), spec.shape(), sequences);
        }
    }
}
