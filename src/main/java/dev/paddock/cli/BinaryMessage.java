package dev.paddock.cli;

import dev.paddock.api.JsonFiles;
import dev.paddock.engine.NamedTensor;
import dev.paddock.error.ErrorCode;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** An inference request or reply in the binary form: JSON, and then each tensor's bytes. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record BinaryMessage(byte[] bytes, int jsonLength) {
    static BinaryMessage request(Map<String, Tensor> inputs, List<String> outputs, boolean binaryReply) {
        ObjectNode json = Outlets.JSON.createObjectNode();
        ArrayNode entries = json.putArray("inputs");
        inputs.forEach((name, tensor) -> {
            ObjectNode entry = describe(name, tensor);
            entry.putObject("parameters").put("binary_data_size", TensorBytes.length(tensor));
            entries.add(entry);
        });
        outputs.forEach(name -> json.withArrayProperty("outputs").addObject().put("name", name));
        json.putObject("parameters").put("binary_data_output", binaryReply);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(Outlets.JSON.writeValueAsBytes(json));
        int jsonLength = bytes.size();
        try {
            for (Tensor tensor : inputs.values()) {
                TensorBytes.write(tensor, bytes);
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return new BinaryMessage(bytes.toByteArray(), jsonLength);
    }

    static ObjectNode describe(String name, Tensor tensor) {
        return Outlets.JSON
                .createObjectNode()
                .put("name", name)
                .put("datatype", JsonFiles.datatype(tensor.dtype()))
                .set("shape", Outlets.JSON.valueToTree(tensor.shape()));
    }

    BodyPublisher body() {
        return BodyPublishers.ofByteArray(bytes);
    }

    List<NamedTensor> outputs() {
        InputStream tensors = new ByteArrayInputStream(bytes, jsonLength, bytes.length - jsonLength);
        List<NamedTensor> outputs = new ArrayList<>();
        try {
            for (JsonNode output : Outlets.JSON.readTree(bytes, 0, jsonLength).required("outputs")) {
                DType dtype = JsonFiles.dtype(output.path("datatype").asString())
                        .orElseThrow(() -> new IOException("an output is " + Table.tensor(output)));
                int[] shape = Outlets.JSON.treeToValue(output.required("shape"), int[].class);
                outputs.add(new NamedTensor(output.path("name").asString(), TensorBytes.read(tensors, dtype, shape)));
            }
        } catch (IOException | JacksonException malformed) {
            throw new Failure(
                    ErrorCode.INTERNAL,
                    "The server's reply cannot be saved: %s.".formatted(Failure.reasonOf(malformed)),
                    "Leave out --to, to see it as JSON.");
        }
        return outputs;
    }
}
