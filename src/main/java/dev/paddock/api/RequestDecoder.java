package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.JsonFaults;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/**
 * Reads an inference request as it arrives: its JSON, then any binary tensors. Unknown keys are skipped, since clients
 * add their own, except those whose neglect would change the answer.
 */
final class RequestDecoder {
    private static final String FORM =
            "Send {\"inputs\": [{\"name\": ..., \"datatype\": ..., \"shape\": [...], \"data\": [...]}]}.";

    private final JsonCursor json;
    private final List<TensorSpec> expected;
    private final List<String> outputNames = new ArrayList<>();
    private final Map<String, Boolean> binaryByOutput = new HashMap<>();
    private final List<InputEntry> inputs = new ArrayList<>();
    private boolean hasInputs;
    private Optional<String> id = Optional.empty();
    private Optional<Duration> timeout = Optional.empty();
    private boolean binaryByDefault;

    private RequestDecoder(JsonParser parser, List<TensorSpec> expected) {
        this.json = new JsonCursor(parser);
        this.expected = expected;
    }

    /** {@code jsonLength} is the header that says where the JSON ends; without it, the body is all JSON. */
    static RestRequest decode(RequestBody body, @Nullable String jsonLength, List<TensorSpec> expected)
            throws IOException {
        try (JsonParser parser = jsonLength == null
                ? Json.MAPPER.createParser(body)
                : Json.MAPPER.createParser(readHead(body, jsonLength))) {
            RequestDecoder decoder = new RequestDecoder(parser, expected);
            decoder.readJson();
            return decoder.finish(body);
        } catch (JacksonException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The request is not valid JSON%s.".formatted(JsonFaults.describe(malformed)),
                    FORM + " With binary tensors, give the JSON's length in " + InferRoute.JSON_LENGTH + ".",
                    malformed);
        } catch (OutOfMemoryError exhausted) {
            long heap = Runtime.getRuntime().maxMemory();
            if (body.knownLength() <= heap / 2) {
                throw exhausted;
            }
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "A request of %s bytes is too large for the server's %s MB of memory."
                            .formatted(body.knownLength(), heap >> 20),
                    "Send smaller inputs, or give the server more memory.",
                    exhausted);
        }
    }

    private static byte[] readHead(RequestBody body, String jsonLength) throws IOException {
        int length;
        try {
            length = Integer.parseInt(jsonLength.strip());
        } catch (NumberFormatException notANumber) {
            length = 0;
        }
        byte[] head = body.readNBytes(Math.max(length, 0));
        if (length <= 0 || head.length < length) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "%s is '%s', which does not fit the body.".formatted(InferRoute.JSON_LENGTH, jsonLength),
                    "Give the length in bytes of the JSON that the body begins with.");
        }
        return head;
    }

    private void readJson() {
        if (json.parser().nextToken() == null) {
            throw new PaddockException(ErrorCode.BAD_REQUEST, "The request has no body.", FORM);
        }
        json.eachField(key -> {
            switch (key) {
                case "id" -> id = Optional.of(json.string());
                case "parameters" -> json.eachField(this::readParameter);
                case "inputs" -> {
                    hasInputs = true;
                    json.eachElement(() -> inputs.add(InputEntry.read(json, inputs.size(), expected)));
                }
                case "outputs" -> json.eachElement(this::readOutput);
                default -> {}
            }
        });
        if (json.parser().nextToken() != null) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST, "More follows the request's JSON object.", "Send one request at a time.");
        }
        if (!hasInputs) {
            throw new PaddockException(ErrorCode.BAD_REQUEST, "The request has no 'inputs'.", FORM);
        }
    }

    private void readParameter(String key) {
        switch (key) {
            case "binary_data_output" -> binaryByDefault = json.bool();
            case "timeout" -> {
                long micros = json.count(Long.MAX_VALUE);
                timeout = micros == 0 ? Optional.empty() : Optional.of(Duration.of(micros, ChronoUnit.MICROS));
            }
            default -> {}
        }
    }

    private void readOutput() {
        OutputEntry output = new OutputEntry();
        json.eachField(key -> {
            switch (key) {
                case "name" -> output.name = json.string();
                case "parameters" -> json.eachField(parameter -> readOutputParameter(parameter, output));
                default -> {}
            }
        });
        if (output.name == null) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The entry at /outputs/%s has no 'name'.".formatted(outputNames.size()),
                    "List outputs as [{\"name\": ...}], or leave 'outputs' out to get them all.");
        }
        outputNames.add(output.name);
        if (output.binary != null) {
            binaryByOutput.put(output.name, output.binary);
        }
    }

    private void readOutputParameter(String key, OutputEntry output) {
        if (key.equals("binary_data")) {
            output.binary = json.bool();
        } else if (key.equals("shared_memory_region")
                || (key.equals("classification") && json.count(Long.MAX_VALUE) > 0)) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The output parameter '%s' is not supported.".formatted(key),
                    "Leave it out, and the reply will hold the tensor itself.");
        }
    }

    private RestRequest finish(RequestBody body) throws IOException {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (InputEntry input : inputs) {
            if (tensors.put(input.name(), input.tensor(body)) != null) {
                throw new PaddockException(
                        ErrorCode.BAD_INPUT, "Input '%s' is given twice.".formatted(input.name()), "Give it once.");
            }
        }
        if (body.read() >= 0) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The body goes on after the last tensor.",
                    "After the JSON, send just the bytes that each input's 'binary_data_size' announces.");
        }
        return new RestRequest(id, tensors, outputNames, timeout, binaryByDefault, binaryByOutput);
    }

    private static final class OutputEntry {
        @Nullable
        String name;

        @Nullable
        Boolean binary;
    }
}
