package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** One entry of a request's {@code inputs}, whose keys may come in any order. */
final class InputEntry {
    private static final int MAX_RANK = 32;

    private final JsonCursor json;
    private final int position;
    private final List<TensorSpec> expected;
    private @Nullable String name;
    private @Nullable String datatype;
    private int @Nullable [] shape;
    private long binarySize = -1;
    private @Nullable Tensor parsed;
    private @Nullable HeldData held;

    private InputEntry(JsonCursor json, int position, List<TensorSpec> expected) {
        this.json = json;
        this.position = position;
        this.expected = expected;
    }

    static InputEntry read(JsonCursor json, int position, List<TensorSpec> expected) {
        InputEntry entry = new InputEntry(json, position, expected);
        json.eachField(entry::readField);
        entry.parseHeldData();
        return entry;
    }

    String name() {
        if (name == null) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The entry at /inputs/%s has no 'name'.".formatted(position),
                    "The model's inputs are %s."
                            .formatted(expected.stream().map(TensorSpec::name).toList()));
        }
        return name;
    }

    /** The tensor, for which a binary input now takes its bytes from {@code body}. */
    Tensor tensor(RequestBody body) throws IOException {
        if ((parsed != null) == (binarySize >= 0)) {
            throw refusal(
                    parsed == null ? "has no 'data'" : "has both 'data' and 'binary_data_size'",
                    "Give its elements in 'data', or their length in the parameter 'binary_data_size'.");
        }
        return parsed != null ? parsed : readBinary(body, dtype(), shape());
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
                });
            case "data" -> {
                if (name != null && datatype != null && shape != null) {
                    parsed = TensorParser.parse(json.parser(), name, dtype(), shape);
                } else {
                    held = HeldData.copyOf(json.parser());
                }
            }
            default -> {}
        }
    }

    private int[] readShape() {
        int[] sizes = new int[MAX_RANK];
        int[] rank = {0};
        json.eachElement(() -> {
            json.require(rank[0] < MAX_RANK, "no more than " + MAX_RANK + " sizes");
            sizes[rank[0]++] = (int) json.count(Integer.MAX_VALUE);
        });
        return Arrays.copyOf(sizes, rank[0]);
    }

    private void parseHeldData() {
        if (held != null) {
            try (JsonParser replay = held.replay()) {
                parsed = TensorParser.parse(replay, name(), dtype(), shape());
            }
            held = null;
        }
    }

    private Tensor readBinary(RequestBody body, DType dtype, int[] sizes) throws IOException {
        long needed = TensorParser.countOf(name(), sizes) * (long) dtype.bytes();
        if (binarySize != needed) {
            throw refusal(
                    "has a 'binary_data_size' of %s, but %s of shape %s takes %s bytes"
                            .formatted(binarySize, datatype, Arrays.toString(sizes), needed),
                    "Make the datatype, the shape and the bytes agree.");
        }
        OptionalLong remaining = body.remaining();
        if (remaining.isPresent()) {
            requireBytes(remaining.getAsLong());
            return TensorBytes.read(body, dtype, sizes);
        }
        // With no stated length, only bytes that have arrived may earn memory.
        body.requireRoomFor(needed);
        byte[] bytes = body.readNBytes(Math.toIntExact(needed));
        requireBytes(bytes.length);
        return TensorBytes.read(new ByteArrayInputStream(bytes), dtype, sizes);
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
        if (datatype == null) {
            throw refusal("has no 'datatype'", expectation());
        }
        return Datatypes.named(datatype)
                .orElseThrow(() -> refusal("cannot have the datatype '%s'".formatted(datatype), expectation()));
    }

    private int[] shape() {
        if (shape == null) {
            throw refusal("has no 'shape'", expectation());
        }
        return shape;
    }

    private String expectation() {
        return expected.stream()
                .filter(spec -> spec.name().equals(name))
                .findFirst()
                .map(spec -> "The model expects %s (%s) of shape %s."
                        .formatted(Datatypes.nameOf(spec.dtype()), spec.dtype(), spec.shape()))
                .orElseGet(() -> "Give a shape, and one of the datatypes %s.".formatted(Datatypes.names()));
    }

    private PaddockException refusal(String fault, String remedy) {
        return TensorParser.refusal(name(), fault, remedy);
    }
}
