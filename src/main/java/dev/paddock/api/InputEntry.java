package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** One entry of a request's {@code inputs}, whose keys may come in any order. */
final class InputEntry {
    private final JsonCursor json;
    private final RequestBody body;
    private final int position;
    private final List<TensorSpec> expected;
    private @Nullable String name;
    private @Nullable String datatype;
    private int @Nullable [] shape;
    private long binarySize = -1;
    private @Nullable Tensor parsed;
    private @Nullable HeldData held;

    private InputEntry(JsonCursor json, RequestBody body, int position, List<TensorSpec> expected) {
        this.json = json;
        this.body = body;
        this.position = position;
        this.expected = expected;
    }

    static InputEntry read(JsonCursor json, RequestBody body, int position, List<TensorSpec> expected) {
        InputEntry entry = new InputEntry(json, body, position, expected);
        json.eachField(entry::readField);
        entry.parseHeldData();
        return entry;
    }

    String name() {
        if (name == null) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The entry at /inputs/%s has no 'name'.".formatted(position),
                    "The model's inputs are %s.".formatted(Inputs.names(expected)));
        }
        return name;
    }

    /** The tensor, for which a binary input now takes its bytes from the body. */
    Tensor tensor() throws IOException {
        if ((parsed != null) == (binarySize >= 0)) {
            throw refusal(
                    parsed == null ? "has no 'data'" : "has both 'data' and 'binary_data_size'",
                    "Give its elements in 'data', or their length in the parameter 'binary_data_size'.");
        }
        return parsed != null ? parsed : readBinary(dtype(), shape());
    }

    private void readField(String key) {
        switch (key) {
            case "name" -> name = json.string();
            case "datatype" -> datatype = json.string();
            case "shape" -> shape = readShape();
            case "parameters" ->
                json.eachField(parameter -> {
                    if (parameter.equals("binary_data_size")) {
                        binarySize = json.count(Long.MAX_VALUE);
                    }
                    ProtocolRequest.refuseSharedMemory(parameter);
                });
            case "data" -> {
                if (name != null && datatype != null && shape != null) {
                    parsed = TensorParser.parse(json.parser(), body, name, dtype(), shape);
                } else {
                    held = HeldData.copyOf(json.parser());
                }
            }
            default -> {}
        }
    }

    private int[] readShape() {
        int[] sizes = new int[ProtocolRequest.MAX_RANK];
        int[] rank = {0};
        json.eachElement(() -> {
            json.require(rank[0] < ProtocolRequest.MAX_RANK, "no more than " + ProtocolRequest.MAX_RANK + " sizes");
            sizes[rank[0]++] = (int) json.count(Integer.MAX_VALUE);
        });
        return Arrays.copyOf(sizes, rank[0]);
    }

    private void parseHeldData() {
        if (held != null) {
            try (JsonParser replay = held.replay()) {
                parsed = TensorParser.parse(replay, body, name(), dtype(), shape());
            }
            held = null;
        }
    }

    private Tensor readBinary(DType dtype, int[] sizes) throws IOException {
        Inputs.requireBytes(name(), binarySize, dtype, sizes);
        InputStream bytes = body;
        OptionalLong remaining = body.remaining();
        if (remaining.isPresent()) {
            requireBytes(remaining.getAsLong());
        } else {
            // With no stated length, only bytes that have arrived may earn memory.
            body.requireRoomFor(binarySize);
            byte[] arrived = body.readNBytes(Math.toIntExact(binarySize));
            requireBytes(arrived.length);
            body.willHold(arrived.length);
            bytes = new ByteArrayInputStream(arrived);
        }
        body.willHold(Inputs.memoryOf(dtype, Tensor.sizeOf(sizes)));
        return TensorBytes.read(bytes, dtype, sizes);
    }

    private void requireBytes(long available) {
        if (available < binarySize) {
            throw refusal(
                    "needs %s bytes, but the body has only %s left".formatted(binarySize, available),
                    "Send each input's bytes after the JSON, and the JSON's length in %s."
                            .formatted(InferRoute.JSON_LENGTH));
        }
    }

    private DType dtype() {
        return Inputs.dtypeOf(name(), datatype, expected);
    }

    private int[] shape() {
        if (shape == null) {
            throw refusal("has no 'shape'", Inputs.expectation(name(), expected));
        }
        return shape;
    }

    private PaddockException refusal(String fault, String remedy) {
        return Inputs.refusal(name(), fault, remedy);
    }
}
