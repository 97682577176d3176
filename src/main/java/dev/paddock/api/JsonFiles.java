package dev.paddock.api;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.Overview;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.InferRequest;
import dev.paddock.tensor.DType;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.ObjectWriter;

/** The routes' JSON, for commands that read and print it with no server. */
public final class JsonFiles {
    /** ASCII survives any terminal's encoding. */
    private static final ObjectWriter ASCII = Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

    private JsonFiles() {}

    public static InferRequest readRequest(Path file, List<TensorSpec> expected) {
        try (InputStream in = Files.newInputStream(file)) {
            return RequestDecoder.decode(new RequestBody(in, -1, Long.MAX_VALUE, "no setting"), null, expected);
        } catch (IOException unreadable) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The request file %s cannot be read.".formatted(file),
                    "Give the path of a JSON file.",
                    unreadable);
        }
    }

    public static void writeOutputs(List<NamedTensor> outputs, Writer out) {
        try (JsonGenerator json = ASCII.createGenerator(out)) {
            json.writeStartObject().writeArrayPropertyStart("outputs");
            outputs.forEach(output -> ReplyEncoder.writeOutput(output, false, json));
            json.writeEndArray().writeEndObject();
        }
    }

    /** The protocol's name for an element type. */
    public static String datatype(DType dtype) {
        return Datatypes.nameOf(dtype);
    }

    public static Optional<DType> dtype(String datatype) {
        return Datatypes.named(datatype);
    }

    public static void writeOverview(Overview overview, Writer out) {
        ASCII.writeValue(out, GraphJson.overview(overview));
    }
}
