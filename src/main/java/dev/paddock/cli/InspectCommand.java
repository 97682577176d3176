package dev.paddock.cli;

import dev.paddock.api.JsonFiles;
import dev.paddock.engine.Engine;
import dev.paddock.engine.Inspector;
import dev.paddock.engine.Overview;
import dev.paddock.engine.ProgramGraph;
import dev.paddock.engine.Settings;
import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Shows what some files hold, to choose a cut. */
@Command(name = "inspect", description = "Lists a program's feeds, fetches and values, even if it cannot run.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class InspectCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ModelOptions model;

    @Option(names = "--values", description = "Also list every value that can be an input or output.")
    private boolean values;

    @Option(names = "--json", description = "Print everything, as POST /api/inspect does.")
    private boolean json;

    @Override
    public void run() {
        Settings settings = model.settings();
        PrintWriter out = command.commandLine().getOut();
        try (Engine engine = Engine.builder().build();
                Inspector inspector = engine.inspect(model.path(), settings)) {
            Overview overview = inspector.overview();
            if (json) {
                JsonFiles.writeOverview(overview, out);
                out.println();
            } else {
                print(overview, out);
            }
        }
        Outlets.flush(out);
    }

    private void print(Overview overview, PrintWriter out) {
        ProgramGraph graph = overview.graph();
        line("Format", overview.format(), out);
        overview.feeds()
                .forEach(feed ->
                        line("Feed", describe(feed.name(), graph.values().get(feed.value())), out));
        graph.outputs()
                .forEach(fetch ->
                        line("Fetch", describe(fetch.name(), graph.values().get(fetch.value())), out));
        Map<String, String> selectable = selectable(graph);
        overview.likelyOutputs().forEach(name -> line("Likely output", selectable.getOrDefault(name, name), out));
        line(
                "Missing operators",
                overview.missingOperators().isEmpty() ? "none" : String.join(", ", overview.missingOperators()),
                out);
        if (values) {
            selectable.values().forEach(value -> line("Value", value, out));
        }
    }

    /** Each value that a setting can name, in words, by its name. */
    private static Map<String, String> selectable(ProgramGraph graph) {
        Map<Integer, String> makers = new HashMap<>();
        for (ProgramGraph.Operator operator : graph.operators()) {
            operator.outputs()
                    .values()
                    .forEach(slot -> slot.forEach(value -> makers.put(value, "from " + operator.type())));
        }
        Map<String, String> lines = new LinkedHashMap<>();
        for (int i = 0; i < graph.values().size(); i++) {
            ProgramGraph.Value value = graph.values().get(i);
            if (value.selectable()) {
                lines.put(
                        value.name(),
                        describe(value.name(), value) + ", "
                                + makers.getOrDefault(i, value.role().name().toLowerCase(Locale.ROOT)));
            }
        }
        return lines;
    }

    private static String describe(String name, ProgramGraph.Value value) {
        return name + " " + (value.shape() == null ? value.kind() : value.dtype() + " " + value.shape());
    }

    private static void line(String label, String text, PrintWriter out) {
        out.printf("%-19s%s%n", label + ":", Printable.line(text));
    }
}
