package dev.paddock.cli;

import dev.paddock.api.JsonFiles;
import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.Npy;
import dev.paddock.inference.InferRequest;
import dev.paddock.inference.Printable;
import dev.paddock.tensor.Tensor;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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
    private Source source = new Source();

    @Option(names = "--fetch", paramLabel = "NAME", description = "An output to give. The default is all of them.")
    private List<String> fetches = new ArrayList<>();

    @Option(
            names = "--to",
            paramLabel = "FOLDER",
            description = "Save output-0.npy and so on here, rather than print JSON.")
    private @Nullable Path folder;

    @Option(names = "--force", description = "Replace outputs that are already there.")
    private boolean force;

    @Override
    public void run() {
        Settings settings = model.settings();
        List<NamedTensor> outputs;
        try (Engine engine = Engine.builder().build();
                Model loaded = engine.load(model.path(), settings)) {
            outputs = run(loaded);
        }
        PrintWriter out = command.commandLine().getOut();
        if (folder == null) {
            JsonFiles.writeOutputs(outputs, out);
            out.println();
        } else {
            save(outputs, folder, out);
        }
        Outlets.flush(out);
    }

    private List<NamedTensor> run(Model loaded) {
        RunOptions options = RunOptions.defaults().withOutputs(fetches);
        if (source.request != null) {
            InferRequest request = JsonFiles.readRequest(source.request, loaded.inputs());
            options = fetches.isEmpty() ? options.withOutputs(request.outputNames()) : options;
            return loaded.run(
                    request.inputs(),
                    request.timeout().map(options::withTimeout).orElse(options));
        }
        String onlyInput = loaded.inputs().size() == 1 ? loaded.inputs().get(0).name() : "";
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        model.pairs("--feed", source.feeds, file -> onlyInput)
                .forEach((name, file) -> inputs.put(name, Npy.read(Path.of(file))));
        return loaded.run(inputs, options);
    }

    /** Files are numbered, since an output's name comes from the model and must not choose a path. */
    private void save(List<NamedTensor> outputs, Path target, PrintWriter out) {
        List<String> names = IntStream.range(0, outputs.size())
                .mapToObj("output-%s.npy"::formatted)
                .toList();
        Outlets.requireRoom(target, names, force);
        for (int i = 0; i < outputs.size(); i++) {
            Path file = target.resolve(names.get(i));
            NamedTensor output = outputs.get(i);
            try {
                Files.createDirectories(target);
                try (OutputStream stream = new BufferedOutputStream(Files.newOutputStream(file))) {
                    Npy.write(output.tensor(), stream);
                }
            } catch (IOException failure) {
                throw new PaddockException(
                        ErrorCode.STORAGE_FAILED,
                        "%s cannot be written (%s)."
                                .formatted(file, failure.getClass().getSimpleName()),
                        "Check that the disk has room, and that you may write to the folder.",
                        failure);
            }
            out.println(Printable.line("%s: %s %s".formatted(file, output.name(), output.tensor())));
        }
    }

    /** One kind of input or the other. */
    static final class Source {
        @Option(
                names = "--feed",
                paramLabel = "[NAME=]FILE",
                description = "An input's .npy file. A model's only input needs no name.")
        List<String> feeds = new ArrayList<>();

        @Option(
                names = "--request",
                paramLabel = "FILE",
                description = "A JSON request, as for POST /v2/models/{name}/infer.")
        @Nullable
        Path request;
    }
}
