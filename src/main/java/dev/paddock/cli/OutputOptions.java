package dev.paddock.cli;

import dev.paddock.engine.NamedTensor;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.Npy;
import dev.paddock.inference.Printable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Which outputs {@code run} and {@code infer} give, and where they save them. */
final class OutputOptions {
    @Option(names = "--fetch", paramLabel = "NAME", description = "An output to give. The default is all of them.")
    private List<String> fetches = new ArrayList<>();

    @Option(names = "--to", paramLabel = "FOLDER", description = "Save output-0.npy and so on here, rather than print.")
    private @Nullable Path folder;

    @Option(names = "--force", description = "Replace outputs that are already there.")
    private boolean force;

    List<String> fetches() {
        return fetches;
    }

    boolean areSaved() {
        return folder != null;
    }

    boolean isUnused() {
        return fetches.isEmpty() && folder == null;
    }

    /**
     * Files are numbered, since an output's name comes from the model and must not choose a path.
     *
     * @return {@code outputs}, each with its {@code file}
     */
    JsonNode save(List<NamedTensor> outputs) {
        Path target = Objects.requireNonNull(folder);
        List<String> names = IntStream.range(0, outputs.size())
                .mapToObj("output-%s.npy"::formatted)
                .toList();
        Outlets.requireRoom(target, names, force);
        ObjectNode saved = Outlets.JSON.createObjectNode();
        ArrayNode entries = saved.putArray("outputs");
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
            entries.add(BinaryMessage.describe(output.name(), output.tensor()).put("file", file.toString()));
        }
        return saved;
    }

    static void printSaved(JsonNode saved, PrintWriter out) {
        for (JsonNode output : saved.path("outputs")) {
            out.printf("%s: %s%n", Printable.line(output.path("file").asString()), Table.tensor(output));
        }
    }
}
