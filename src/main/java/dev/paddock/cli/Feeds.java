package dev.paddock.cli;

import dev.paddock.api.JsonFiles;
import dev.paddock.engine.Model;
import dev.paddock.engine.RunOptions;
import dev.paddock.format.Npy;
import dev.paddock.inference.InferRequest;
import dev.paddock.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The inputs that {@code run} and {@code bench} are given: one kind or the other. */
final class Feeds {
    @Option(
            names = "--feed",
            paramLabel = "[NAME=]FILE",
            description = "An input's .npy file. A model's only input needs no name.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--request",
            paramLabel = "FILE",
            description = "A JSON request, as for POST /v2/models/{name}/infer.")
    private @Nullable Path request;

    record Call(Map<String, Tensor> inputs, RunOptions options) {}

    Call read(Model model, SettingsOptions flags) {
        if (request != null) {
            InferRequest read = JsonFiles.readRequest(request, model.inputs());
            RunOptions options = RunOptions.defaults().withOutputs(read.outputNames());
            return new Call(
                    read.inputs(), read.timeout().map(options::withTimeout).orElse(options));
        }
        String onlyInput = model.inputs().size() == 1 ? model.inputs().get(0).name() : "";
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        flags.pairs("--feed", files, file -> onlyInput)
                .forEach((name, file) -> inputs.put(name, Npy.read(Path.of(file))));
        return new Call(inputs, RunOptions.defaults());
    }
}
