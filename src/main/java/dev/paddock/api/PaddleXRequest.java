package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.SentFile;
import dev.paddock.repository.JsonFaults;
import dev.paddock.scheduler.Reservation;
import dev.paddock.task.Options;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.Base64Variants;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The JSON body of one of PaddleX's routes: a file in base64, and a few small fields. Null means left out. */
final class PaddleXRequest {
    private static final Pattern URL = Pattern.compile("(?i)\"[a-z][a-z0-9+.-]{1,15}:");
    /** The file is decoded as it is parsed, and is never a string. Nothing else is large. */
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(1000)
                            .maxNameLength(100)
                            .maxTokenCount(10_000)
                            .build())
                    .build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final String fileField;
    private final ObjectNode fields = Json.object();
    private @Nullable SentFile file;

    /** @param known the route's other fields; any that is not among them is refused */
    PaddleXRequest(byte[] body, String fileField, List<String> known, Reservation memory) {
        this.fileField = fileField;
        try (JsonParser json = MAPPER.createParser(body)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw refusal("The body is not a JSON object.");
            }
            for (String name = json.nextName(); name != null; name = json.nextName()) {
                JsonToken value = json.nextToken();
                if (name.equals(fileField) && value == JsonToken.VALUE_STRING) {
                    file = decode(json, body, memory);
                } else if (known.contains(name) || name.equals(fileField)) {
                    fields.set(name, MAPPER.readTree(json));
                } else {
                    throw new PaddockException(
                            ErrorCode.BAD_REQUEST,
                            "This route has no field '%s'.".formatted(name),
                            "Use only %s, %s.".formatted(fileField, String.join(", ", known)));
                }
            }
            if (json.nextToken() != null) {
                throw refusal("The body goes on after its JSON object.");
            }
        } catch (JacksonException malformed) {
            throw refusal("The body is not valid JSON%s.".formatted(JsonFaults.describe(malformed)));
        }
    }

    private SentFile decode(JsonParser json, byte[] body, Reservation memory) {
        int start = (int) Math.max(0, json.currentTokenLocation().getByteOffset());
        if (URL.matcher(new String(body, start, Math.min(20, body.length - start), StandardCharsets.ISO_8859_1))
                .lookingAt()) {
            throw refusal(
                    "'%s' is a URL. Paddock fetches none, since a client could then reach whatever the server can."
                            .formatted(fileField));
        }
        // The buffer, and the exact copy of it.
        memory.grow(2L * body.length);
        ByteArrayOutputStream decoded = new ByteArrayOutputStream(body.length / 4 * 3);
        try {
            json.readBinaryValue(Base64Variants.MIME_NO_LINEFEEDS.withPaddingAllowed(), decoded);
        } catch (JacksonException | IllegalArgumentException malformed) {
            throw refusal("'%s' is not base64.".formatted(fileField));
        }
        SentFile sent = new SentFile(fileField, decoded.toByteArray());
        memory.shrink(2L * body.length - decoded.size());
        return sent;
    }

    SentFile file() {
        if (file == null) {
            throw refusal("The body has no string '%s'.".formatted(fileField));
        }
        return file;
    }

    Optional<JsonNode> field(String name) {
        return Optional.ofNullable(fields.get(name)).filter(value -> !value.isNull());
    }

    /** Fields as a task's options, by a map from PaddleX's names. As in PaddleX, a number may come in quotes. */
    Options options(Map<String, String> names) {
        Map<String, String> given = new HashMap<>();
        names.forEach((name, option) -> field(name)
                .ifPresent(value -> given.put(option, value.isString() ? value.stringValue() : value.toString())));
        return new Options(given);
    }

    /** PaddleX draws unless it is told not to. */
    boolean visualize() {
        return options(Map.of("visualize", "visualize")).flag("visualize", true);
    }

    PaddockException cannotBe(String name, String expected) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "'%s' cannot be %s."
                        .formatted(name, JsonFaults.excerpt(fields.path(name).toString())),
                "Give %s.".formatted(expected));
    }

    private PaddockException refusal(String detail) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                detail,
                "Send {\"%s\": \"...\"}, with the file's bytes in base64.".formatted(fileField));
    }
}
