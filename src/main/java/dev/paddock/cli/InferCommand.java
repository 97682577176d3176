package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import dev.paddock.format.Npy;
import dev.paddock.inference.Printable;
import dev.paddock.tensor.Tensor;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/** Calls a served model, by the route that suits the files. */
@Command(name = "infer", description = "Calls a served model with a JSON request, .npy files, or pictures.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class InferCommand implements Runnable {
    private static final int SHOWN_ELEMENTS = 20;

    /** A byte-order mark, white space and an opening brace or bracket, in any of JSON's encodings. */
    private static final Pattern JSON_START = Pattern.compile("[\\xef\\xbb\\xbf\\xfe\\xff\\x00\\s]*[{\\[]");

    @Spec
    private CommandSpec command;

    @Parameters(index = "0", paramLabel = "NAME[:VERSION]", description = "The model, or with --pipeline the pipeline.")
    private ModelName model;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "[INPUT=]FILE",
            description = "One JSON request; or a .npy file for each input, of which an only one needs no name;"
                    + " or pictures and documents.")
    private List<String> sources;

    @Option(names = "--pipeline", description = "Send the pictures to a pipeline, such as OCR.")
    private boolean pipeline;

    @Mixin
    private OutputOptions outputs;

    @Mixin
    private ServerOptions server;

    private enum Kind {
        REQUEST,
        TENSOR,
        PICTURE
    }

    /** {@code input} is empty if the file was given no name. */
    private record Source(String input, Path file, Kind kind) {}

    @Override
    public void run() {
        List<Source> files = sources.stream().map(InferCommand::source).toList();
        Kind kind = files.get(0).kind();
        require(
                files.stream().allMatch(file -> file.kind() == kind) && (kind != Kind.REQUEST || files.size() == 1),
                "Give one JSON request, or only .npy files, or only pictures.");
        require(
                kind == Kind.TENSOR
                        || (outputs.isUnused()
                                && files.stream().allMatch(file -> file.input().isEmpty())),
                "INPUT=, --fetch and --to go only with .npy files.");
        require(
                !pipeline || (kind == Kind.PICTURE && model.version() == null),
                "A pipeline takes pictures and documents, and has no versions.");
        switch (kind) {
            case REQUEST -> sendRequest(server.client(), files.get(0).file());
            case TENSOR -> sendTensors(server.client(), files);
            case PICTURE -> sendPictures(server.client(), files);
        }
    }

    private void sendRequest(Client client, Path file) {
        HttpResponse<byte[]> reply;
        try {
            reply = client.post(inferPath(), BodyPublishers.ofFile(file), "Content-Type", "application/json");
        } catch (FileNotFoundException gone) {
            throw Outlets.unreadable(file);
        }
        if (reply.headers().firstValue(Client.JSON_LENGTH).isPresent()) {
            throw new Failure(
                    ErrorCode.BAD_REQUEST,
                    "%s asks for binary outputs, which cannot be printed.".formatted(file),
                    "Remove binary_data and binary_data_output from it, or use .npy files and --to.");
        }
        server.print(client.json(reply), InferCommand::printTensors);
    }

    private void sendTensors(Client client, List<Source> files) {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (Source source : files) {
            String name = source.input().isEmpty() ? onlyInput(client) : source.input();
            require(inputs.put(name, Npy.read(source.file())) == null, "Two files are for input '%s'.".formatted(name));
        }
        BinaryMessage request = BinaryMessage.request(inputs, outputs.fetches(), outputs.areSaved());
        HttpResponse<byte[]> reply = client.post(
                inferPath(),
                request.body(),
                "Content-Type",
                "application/octet-stream",
                Client.JSON_LENGTH,
                Integer.toString(request.jsonLength()));
        if (!outputs.areSaved()) {
            server.print(client.json(reply), InferCommand::printTensors);
            return;
        }
        int jsonLength =
                (int) reply.headers().firstValueAsLong(Client.JSON_LENGTH).orElse(reply.body().length);
        JsonNode saved = outputs.save(new BinaryMessage(reply.body(), jsonLength).outputs());
        server.print(Outlets.JSON.writeValueAsBytes(saved), OutputOptions::printSaved);
    }

    private void sendPictures(Client client, List<Source> files) {
        Form form = new Form();
        files.forEach(source -> form.file(String.valueOf(source.file().getFileName()), source.file()));
        String path = "/api%s/predict".formatted(pipeline ? "/pipelines/" + model.name() : model.path());
        server.print(client.post(path, form, Progress.hidden()), (reply, out) -> {
            JsonNode results = reply.path("results");
            for (int i = 0; i < results.size(); i++) {
                // A document gives a result for each page.
                out.println(
                        results.size() == files.size()
                                ? Printable.line(files.get(i).file())
                                : "Result " + (i + 1));
                printResult(results.get(i), out);
            }
        });
    }

    private String onlyInput(Client client) {
        List<String> names = Outlets.JSON.readTree(client.get("/v2" + model.path())).path("inputs").values().stream()
                .map(input -> input.path("name").asString())
                .filter(name -> !name.matches("(?s).*\\.lod(\\.\\d+)?"))
                .toList();
        require(names.size() == 1, "%s has the inputs %s. Give each file as INPUT=FILE.".formatted(model, names));
        return names.get(0);
    }

    private String inferPath() {
        return "/v2" + model.path() + "/infer";
    }

    private static void printTensors(JsonNode reply, PrintWriter out) {
        for (JsonNode output : reply.path("outputs")) {
            out.printf("%s%n  %s%n", Table.tensor(output), excerpt(output.path("data")));
        }
    }

    /** Recognised text is given in full, since it is the answer. */
    private static void printResult(JsonNode result, PrintWriter out) {
        if (result.has("rec_texts")) {
            result.get("rec_texts").forEach(line -> out.println("  " + Printable.line(line.asString())));
        } else {
            result.forEachEntry((key, value) -> out.printf("  %s: %s%n", Printable.line(key), excerpt(value)));
        }
    }

    private static String excerpt(JsonNode value) {
        if (!value.isArray()) {
            return Printable.line(value);
        }
        String shown = value.values().stream()
                .limit(SHOWN_ELEMENTS)
                .map(InferCommand::excerpt)
                .collect(Collectors.joining(", "));
        return "[" + shown + (value.size() > SHOWN_ELEMENTS ? ", ... %s in all]".formatted(value.size()) : "]");
    }

    /** A file whose own name has an equals sign wins over an input's name. */
    private static Source source(String text) {
        int sign = Files.exists(Path.of(text)) ? -1 : text.indexOf('=');
        Path file = Path.of(text.substring(sign + 1));
        if (!Files.isRegularFile(file)) {
            throw Outlets.unreadable(file);
        }
        String head;
        try (InputStream in = Files.newInputStream(file)) {
            head = new String(in.readNBytes(1024), StandardCharsets.ISO_8859_1);
        } catch (IOException failure) {
            throw Outlets.unreadable(file);
        }
        // A damaged file is judged by its name, so that the error speaks of what it was meant to be.
        Kind kind = head.startsWith("\u0093NUMPY") || text.endsWith(".npy")
                ? Kind.TENSOR
                : JSON_START.matcher(head).lookingAt() || text.endsWith(".json") ? Kind.REQUEST : Kind.PICTURE;
        return new Source(text.substring(0, Math.max(0, sign)), file, kind);
    }

    private void require(boolean holds, String message) {
        if (!holds) {
            throw new ParameterException(command.commandLine(), Printable.line(message));
        }
    }
}
