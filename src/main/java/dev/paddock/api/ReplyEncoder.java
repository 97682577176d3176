package dev.paddock.api;

import dev.paddock.engine.NamedTensor;
import dev.paddock.inference.InferenceService.Answer;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.util.FastByteArrayOutputStream;
import tools.jackson.core.JsonGenerator;

/** Streams an inference reply from the output tensors' own arrays. */
final class ReplyEncoder {
    private ReplyEncoder() {}

    static void send(Answer<RestRequest> answer, HttpServletResponse reply) throws IOException {
        List<Tensor> binary = new ArrayList<>();
        long binaryBytes = 0;
        for (NamedTensor output : answer.outputs()) {
            if (answer.request().wantsBinary(output.name())) {
                binary.add(output.tensor());
                binaryBytes += TensorBytes.length(output.tensor());
            }
        }
        OutputStream out = reply.getOutputStream();
        if (binary.isEmpty()) {
            reply.setContentType(MediaType.APPLICATION_JSON_VALUE);
            writeJson(answer, out);
            return;
        }
        // A header gives the JSON's length, so here it must be written first.
        FastByteArrayOutputStream head = new FastByteArrayOutputStream();
        writeJson(answer, head);
        reply.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
        reply.setIntHeader(InferRoute.JSON_LENGTH, head.size());
        reply.setContentLengthLong(head.size() + binaryBytes);
        head.writeTo(out);
        for (Tensor tensor : binary) {
            TensorBytes.write(tensor, out);
        }
    }

    static void writeJson(Answer<RestRequest> answer, OutputStream out) {
        try (JsonGenerator json = Json.MAPPER.createGenerator(out)) {
            json.writeStartObject();
            json.writeStringProperty("model_name", answer.version().model());
            json.writeStringProperty(
                    "model_version", Integer.toString(answer.version().number()));
            answer.request().id().ifPresent(id -> json.writeStringProperty("id", id));
            json.writeArrayPropertyStart("outputs");
            for (NamedTensor output : answer.outputs()) {
                writeOutput(output, answer.request().wantsBinary(output.name()), json);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
    }

    static void writeOutput(NamedTensor output, boolean binary, JsonGenerator json) {
        Tensor tensor = output.tensor();
        json.writeStartObject();
        json.writeStringProperty("name", output.name());
        json.writeStringProperty("datatype", Datatypes.nameOf(tensor.dtype()));
        json.writeName("shape").writeArray(tensor.shape(), 0, tensor.rank());
        if (binary) {
            json.writeObjectPropertyStart("parameters");
            json.writeNumberProperty("binary_data_size", TensorBytes.length(tensor));
            json.writeEndObject();
        } else {
            json.writeArrayPropertyStart("data");
            writeElements(tensor, json);
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    /** Floats get the fewest digits that read back the same. Jackson quotes NaN and the infinities. */
    private static void writeElements(Tensor tensor, JsonGenerator json) {
        for (int i = 0; i < tensor.size(); i++) {
            if (tensor.array() instanceof float[] floats) {
                json.writeNumber(floats[i]);
            } else if (tensor.array() instanceof double[] doubles) {
                json.writeNumber(doubles[i]);
            } else if (tensor.dtype() == DType.BOOL) {
                json.writeBoolean(tensor.getLong(i) != 0);
            } else {
                json.writeNumber(tensor.getLong(i));
            }
        }
    }
}
