package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.InferenceService;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonToken;

/** Reads a KServe v1 request. The model's signature gives the datatypes, and the nesting gives the shapes. */
final class InstancesDecoder {
    private static final String FORM = "Send {\"instances\": [row, ...]}, where a row is nested arrays or, for several"
            + " inputs, an object of them by name.";

    private final RequestBody body;
    private final JsonCursor json;
    private final List<TensorSpec> expected;
    private final ProtocolRequest.Builder request = new ProtocolRequest.Builder();
    private final Map<String, TensorParser> columns = new LinkedHashMap<>();
    private int rows;
    private boolean hasTensors;

    private InstancesDecoder(RequestBody body, List<TensorSpec> expected) {
        this.body = body;
        this.json = JsonCursor.of(body, FORM);
        this.expected = expected;
    }

    static InferenceService.Decoder<ProtocolRequest> of(
            HttpServletRequest request, ApiLimits limits, Reservation memory) {
        return expected -> decode(InferRoute.bodyOf(request, limits, memory), expected);
    }

    static ProtocolRequest decode(RequestBody body, List<TensorSpec> expected) {
        InstancesDecoder decoder = new InstancesDecoder(body, expected);
        decoder.json.eachFieldOfBody(FORM, decoder::readField);
        if (!decoder.hasTensors) {
            throw refusal("The request has neither 'instances' nor 'inputs'.");
        }
        return decoder.request.build(new Cancellation());
    }

    private void readField(String key) {
        switch (key) {
            case "parameters" -> json.eachField(parameter -> request.setParameter(parameter, json));
            case "instances", "inputs" -> {
                if (hasTensors) {
                    throw refusal("The request has both 'instances' and 'inputs'.");
                }
                hasTensors = true;
                if (key.equals("inputs") && json.parser().hasToken(JsonToken.START_OBJECT)) {
                    json.eachField(this::readWhole);
                } else {
                    readRows();
                }
            }
            default -> {}
        }
    }

    private void readWhole(String name) {
        TensorParser column = columnOf(name);
        column.readValue();
        Tensor oneRow = column.rows();
        request.addInput(name, oneRow.reshape(Arrays.copyOfRange(oneRow.shape(), 1, oneRow.rank())));
    }

    private void readRows() {
        json.eachElement(() -> {
            if (json.parser().hasToken(JsonToken.START_OBJECT)) {
                json.eachField(
                        name -> columns.computeIfAbsent(name, this::columnOf).readValue());
            } else if (expected.size() == 1) {
                columns.computeIfAbsent(expected.get(0).name(), this::columnOf).readValue();
            } else {
                throw refusal("Row %s does not name its tensors, and the model's inputs are %s."
                        .formatted(rows, Inputs.names(expected)));
            }
            rows++;
        });
        if (rows == 0) {
            throw refusal("The request has no rows.");
        }
        columns.forEach((name, column) -> {
            Tensor tensor = column.rows();
            if (tensor.dim(0) != rows) {
                throw Inputs.refusal(
                        name, "is in %s of the %s rows".formatted(tensor.dim(0), rows), "Give it in every row.");
            }
            request.addInput(name, tensor);
        });
    }

    /** Any type will do for a name that is not in the signature: the model refuses it, or has pruned it away. */
    private TensorParser columnOf(String name) {
        DType dtype = Inputs.specOf(name, Inputs.withOffsets(expected))
                .map(TensorSpec::dtype)
                .orElse(DType.FLOAT64);
        return TensorParser.ofRows(json.parser(), body, name, dtype);
    }

    private static PaddockException refusal(String detail) {
        return new PaddockException(ErrorCode.BAD_REQUEST, detail, FORM);
    }
}
