package dev.paddock.cli;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Inspector;
import dev.paddock.engine.Settings;
import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Turns a checkpoint, or a cut of a model, into an inference model. */
@Command(name = "prune", description = "Freezes and prunes a program, and saves it as a model that Paddle loads too.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class PruneCommand implements Runnable {
    private static final List<String> MODEL_FILES =
            List.of("inference.json", "inference.pdmodel", "inference.pdiparams");

    @Spec
    private CommandSpec command;

    @Mixin
    private ModelOptions model;

    @Option(names = "--to", required = true, paramLabel = "FOLDER", description = "Where to save it.")
    private Path folder;

    @Option(names = "--force", description = "Replace a model that is already there.")
    private boolean force;

    @Override
    public void run() {
        Settings settings = model.settings();
        Outlets.requireRoom(folder, MODEL_FILES, force);
        List<Path> written;
        try (Engine engine = Engine.builder().build();
                Inspector inspector = engine.inspect(model.path(), settings)) {
            written = inspector.export(folder);
        }
        PrintWriter out = command.commandLine().getOut();
        written.forEach(file -> out.println(Printable.line(file)));
        Outlets.flush(out);
        PrintWriter err = command.commandLine().getErr();
        Outlets.existing(folder, MODEL_FILES).stream()
                .filter(file -> !written.contains(file))
                .forEach(file -> err.printf(
                        "%s is left from another model. Remove it before you load this one.%n", Printable.line(file)));
        err.flush();
    }
}
