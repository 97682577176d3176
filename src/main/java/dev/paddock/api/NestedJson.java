package dev.paddock.api;

import dev.paddock.engine.NamedTensor;
import dev.paddock.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonGenerator;

/** Writes tensors as nested arrays, the form of KServe v1. */
final class NestedJson {
    private NestedJson() {}

    static void write(Tensor tensor, JsonGenerator json) {
        write(tensor, 0, 0, json);
    }

    /** One output is itself. Several are an object for each row or, if they do not all have the rows, one object. */
    static void writeOutputs(List<NamedTensor> outputs, int rows, JsonGenerator json) {
        Map<String, Tensor> byName = new LinkedHashMap<>();
        outputs.forEach(output -> byName.putIfAbsent(output.name(), output.tensor()));
        if (byName.size() == 1) {
            write(outputs.get(0).tensor(), json);
        } else if (byName.values().stream().allMatch(tensor -> tensor.rank() > 0 && tensor.dim(0) == rows)) {
            json.writeStartArray();
            for (int row = 0; row < rows; row++) {
                writeObject(byName, 1, row, json);
            }
            json.writeEndArray();
        } else {
            writeObject(byName, 0, 0, json);
        }
    }

    private static void writeObject(Map<String, Tensor> tensors, int axis, int entry, JsonGenerator json) {
        json.writeStartObject();
        tensors.forEach((name, tensor) -> write(tensor, axis, entry, json.writeName(name)));
        json.writeEndObject();
    }

    /** {@code entry} counts through the axes before {@code axis}. */
    private static void write(Tensor tensor, int axis, int entry, JsonGenerator json) {
        if (axis == tensor.rank()) {
            ReplyEncoder.writeElement(tensor, entry, json);
            return;
        }
        json.writeStartArray();
        for (int i = 0; i < tensor.dim(axis); i++) {
            write(tensor, axis + 1, entry * tensor.dim(axis) + i, json);
        }
        json.writeEndArray();
    }
}
