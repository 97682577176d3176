package dev.paddock.cli;

import dev.paddock.api.JsonFiles;
import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.Settings;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs a model once, with no server. */
@Command(name = "run", description = "Runs a model once, on .npy files or a JSON request.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RunCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ModelOptions model;

    @ArgGroup
    private Feeds feeds = new Feeds();

    @Mixin
    private OutputOptions wanted;

    @Override
    public void run() {
        Settings settings = model.settings();
        List<NamedTensor> outputs;
        try (Engine engine = Engine.builder().build();
                Model loaded = engine.load(model.path(), settings)) {
            Feeds.Call call = feeds.read(loaded, model.flags());
            RunOptions options = call.options();
            outputs = loaded.run(
                    call.inputs(), wanted.fetches().isEmpty() ? options : options.withOutputs(wanted.fetches()));
        }
        PrintWriter out = command.commandLine().getOut();
        if (wanted.areSaved()) {
            OutputOptions.printSaved(wanted.save(outputs), out);
        } else {
            JsonFiles.writeOutputs(outputs, out);
            out.println();
        }
        Outlets.flush(out);
    }
}
