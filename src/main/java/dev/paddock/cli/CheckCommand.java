package dev.paddock.cli;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Placement;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.Printable;
import dev.paddock.inference.WarmModel;
import dev.paddock.task.TaskSummary;
import dev.paddock.task.config.TaskKind;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Loads a model just as an upload would, with no server. */
@Command(name = "check", description = "Says whether a model will run: its signature, or why not.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class CheckCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ModelOptions options;

    @Override
    public void run() {
        Path path = options.path();
        Settings settings = options.settings();
        PrintWriter out = command.commandLine().getOut();
        try (Engine engine = Engine.builder().build()) {
            WarmModel loaded = WarmModel.load(() -> engine.load(path, settings), settings);
            try (Model model = loaded.model()) {
                out.printf("%s can be served.%n", Printable.line(path));
                out.printf("Format:    %s%nDevice:    %s%n", model.format(), model.device());
                printPlacement(model.placement(), out);
                print("Input: ", model.inputs(), out);
                print("Output:", model.outputs(), out);
                TaskSummary task = loaded.task().summary();
                line(
                        "Task",
                        task.kind()
                                .map(TaskKind::id)
                                .orElse("none. " + task.whyNone().orElse("")),
                        out);
                line("Batching", model.whyUnbatchable().map(why -> "no. " + why).orElse("yes"), out);
                out.printf(
                        "Trial run: %s%n",
                        loaded.whyCold()
                                .map(why -> "skipped. " + Printable.line(why))
                                .orElse("passed"));
                out.flush();
            }
        }
    }

    private static void printPlacement(Placement placement, PrintWriter out) {
        placement.notes().forEach(note -> line("Note", note, out));
        if (!placement.cpuOperators().isEmpty()) {
            line("On CPU", String.join(", ", placement.cpuOperators()), out);
        }
    }

    private static void line(String label, String text, PrintWriter out) {
        out.printf("%-11s%s%n", label + ":", Printable.line(text));
    }

    private static void print(String side, List<TensorSpec> specs, PrintWriter out) {
        for (TensorSpec spec : specs) {
            String sequences = spec.lodLevels() > 0 ? ", LoD level " + spec.lodLevels() : "";
            out.printf("%s    %s %s %s%s%n", side, Printable.line(spec.name()), spec.dtype(), spec.shape(), sequences);
        }
    }
}
