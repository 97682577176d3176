package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an inference request as it arrives: its JSON, then any binary tensors. Unknown keys are skipped, since clients
 * add their own, except those whose neglect would change the answer.
 */
final class RequestDecoder {
    private static final String FORM =
            "Send {\"inputs\": [{\"name\": ..., \"datatype\": ..., \"shape\": [...], \"data\": [...]}]}.";

    private static final String EITHER_FORM =
            FORM + " With binary tensors, give the JSON's length in " + InferRoute.JSON_LENGTH + ".";

    /** About what the objects for one input or output take, however few bytes describe it. */
    private static final int ENTRY_BYTES = 256;

    private final RequestBody body;
    private final List<TensorSpec> expected;
    private final ProtocolRequest.Builder request = new ProtocolRequest.Builder();
    private final List<InputEntry> inputs = new ArrayList<>();
    private boolean hasInputs;

    private RequestDecoder(RequestBody body, List<TensorSpec> expected) {
        this.body = body;
        this.expected = expected;
    }

    /** {@code jsonLength} is the header that says where the JSON ends; without it, the body is all JSON. */
    static ProtocolRequest decode(RequestBody body, @Nullable String jsonLength, List<TensorSpec> expected)
            throws IOException {
        try {
            RequestDecoder decoder = new RequestDecoder(body, expected);
            if (jsonLength != null && jsonLength.equals("0")) {
                decoder.readBareInput();
            } else {
                decoder.readJson(jsonLength == null ? body : new ByteArrayInputStream(readHead(body, jsonLength)));
                decoder.readTensors();
            }
            return decoder.request.build(new Cancellation());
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

    private void readJson(InputStream text) {
        JsonCursor json = JsonCursor.of(text, EITHER_FORM);
        boolean present = json.eachFieldOfBody(EITHER_FORM, key -> {
            switch (key) {
                case "id" -> request.setId(json.string());
                case "parameters" -> json.eachField(parameter -> request.setParameter(parameter, json));
                case "inputs" -> {
                    hasInputs = true;
                    json.eachElement(() -> {
                        body.willHold(ENTRY_BYTES);
                        inputs.add(InputEntry.read(json, body, inputs.size(), expected));
                    });
                }
                case "outputs" -> json.eachElement(() -> readOutput(json));
                default -> {}
            }
        });
        if (!hasInputs) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST, present ? "The request has no 'inputs'." : "The request has no body.", FORM);
        }
    }

    private void readOutput(JsonCursor json) {
        body.willHold(ENTRY_BYTES);
        ProtocolRequest.Output output = new ProtocolRequest.Output();
        json.eachField(key -> {
            switch (key) {
                case "name" -> output.setName(json.string());
                case "parameters" -> json.eachField(parameter -> output.setParameter(parameter, json));
                default -> {}
            }
        });
        request.addOutput(output);
    }

    private void readTensors() throws IOException {
        for (InputEntry input : inputs) {
            request.addInput(input.name(), input.tensor());
        }
        if (body.read() >= 0) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The body goes on after the last tensor.",
                    "After the JSON, send just the bytes that each input's 'binary_data_size' announces.");
        }
    }

    /** With no JSON, the body is the only input, and its length tells the one size that may vary. */
    private void readBareInput() throws IOException {
        if (expected.size() != 1) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "With an %s of 0 the body is the only input, but the model has %s."
                            .formatted(InferRoute.JSON_LENGTH, expected.size()),
                    EITHER_FORM);
        }
        TensorSpec spec = expected.get(0);
        byte[] bytes = body.readAllBytes();
        int[] shape = shapeOf(spec, bytes.length / spec.dtype().bytes());
        Inputs.requireBytes(spec.name(), bytes.length, spec.dtype(), shape);
        body.willHold(bytes.length + Inputs.memoryOf(spec.dtype(), Tensor.sizeOf(shape)));
        request.addInput(spec.name(), TensorBytes.read(new ByteArrayInputStream(bytes), spec.dtype(), shape));
        request.replyInBinary();
    }

    private static int[] shapeOf(TensorSpec spec, int elements) {
        int[] shape = spec.shape().stream().mapToInt(Math::toIntExact).toArray();
        int[] free =
                IntStream.range(0, shape.length).filter(axis -> shape[axis] < 0).toArray();
        // Beside another size that may vary, the batch is one.
        if (free.length > (free.length > 0 && free[0] == 0 ? 2 : 1)) {
            throw Inputs.refusal(
                    spec.name(),
                    "has the shape %s, which the body's length does not settle".formatted(spec.shape()),
                    EITHER_FORM);
        }
        if (free.length > 0) {
            Arrays.stream(free).forEach(axis -> shape[axis] = 1);
            shape[free[free.length - 1]] = elements / Math.max(1, Inputs.countOf(spec.name(), shape));
        }
        return shape;
    }
}
