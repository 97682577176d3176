package dev.paddock.api;

import dev.paddock.engine.NamedTensor;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.FastByteArrayOutputStream;
import tools.jackson.core.JsonGenerator;

/** Streams an inference reply from the output tensors' own arrays. */
final class ReplyEncoder {
    private ReplyEncoder() {}

    static void send(ProtocolReply answer, HttpServletRequest request, HttpServletResponse reply) throws IOException {
        List<ProtocolReply.Output> binary = new ArrayList<>();
        long binaryBytes = 0;
        for (int i = 0; i < answer.outputs().size(); i++) {
            if (answer.request().wantsBinary(i)) {
                binary.add(answer.outputs().get(i));
                binaryBytes += answer.outputs().get(i).byteLength();
            }
        }
        if (binary.isEmpty()) {
            sendJson(request, reply, json -> writeJson(answer, json));
            return;
        }
        // A header gives the JSON's length, so here it must be written first.
        FastByteArrayOutputStream head = new FastByteArrayOutputStream();
        try (JsonGenerator json = Json.MAPPER.createGenerator(head)) {
            writeJson(answer, json);
        }
        reply.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
        reply.setIntHeader(InferRoute.JSON_LENGTH, head.size());
        sendBody(request, reply, head.size() + binaryBytes, out -> {
            head.writeTo(out);
            for (ProtocolReply.Output output : binary) {
                output.writeBytes(out);
            }
        });
    }

    static void sendJson(HttpServletRequest request, HttpServletResponse reply, Consumer<JsonGenerator> content)
            throws IOException {
        reply.setContentType(MediaType.APPLICATION_JSON_VALUE);
        sendBody(request, reply, -1, out -> {
            try (JsonGenerator json = Json.MAPPER.createGenerator(out)) {
                content.accept(json);
            }
        });
    }

    /** A negative {@code length} is unknown. */
    private static void sendBody(HttpServletRequest request, HttpServletResponse reply, long length, Body body)
            throws IOException {
        Optional<Compression> compression = Compression.ofReply(request.getHeader(HttpHeaders.ACCEPT_ENCODING));
        if (compression.isEmpty()) {
            reply.setContentLengthLong(length);
            body.writeTo(reply.getOutputStream());
            return;
        }
        reply.setHeader(HttpHeaders.CONTENT_ENCODING, Json.word(compression.get()));
        try (OutputStream out = compression.get().writing(reply.getOutputStream())) {
            body.writeTo(out);
        }
    }

    static void writeJson(ProtocolReply answer, JsonGenerator json) {
        json.writeStartObject();
        json.writeStringProperty("model_name", answer.version().model());
        json.writeStringProperty(
                "model_version", Integer.toString(answer.version().number()));
        answer.request().id().ifPresent(id -> json.writeStringProperty("id", id));
        json.writeArrayPropertyStart("outputs");
        for (int i = 0; i < answer.outputs().size(); i++) {
            writeOutput(answer.outputs().get(i), answer.request().wantsBinary(i), json);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    static void writeOutput(NamedTensor output, boolean binary, JsonGenerator json) {
        writeOutput(new ProtocolReply.Numbers(output.name(), output.tensor()), binary, json);
    }

    private static void writeOutput(ProtocolReply.Output output, boolean binary, JsonGenerator json) {
        int[] shape = output.shape();
        json.writeStartObject();
        json.writeStringProperty("name", output.name());
        json.writeStringProperty("datatype", output.datatype());
        json.writeName("shape").writeArray(shape, 0, shape.length);
        if (binary) {
            json.writeObjectPropertyStart("parameters");
            json.writeNumberProperty("binary_data_size", output.byteLength());
            json.writeEndObject();
        } else {
            json.writeArrayPropertyStart("data");
            output.writeElements(json);
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    /** Floats get the fewest digits that read back the same. Jackson quotes NaN and the infinities. */
    static void writeElement(Tensor tensor, int index, JsonGenerator json) {
        if (tensor.array() instanceof float[] floats) {
            json.writeNumber(floats[index]);
        } else if (tensor.array() instanceof double[] doubles) {
            json.writeNumber(doubles[index]);
        } else if (tensor.dtype() == DType.BOOL) {
            json.writeBoolean(tensor.getLong(index) != 0);
        } else {
            json.writeNumber(tensor.getLong(index));
        }
    }

    private interface Body {
        void writeTo(OutputStream out) throws IOException;
    }
}
