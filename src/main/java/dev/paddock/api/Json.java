package dev.paddock.api;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** JSON as the routes read and write it. */
final class Json {
    static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            // Left unflushed, a small reply goes out in one packet, with its length.
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            // A reply that is cut short must not look whole.
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .build();

    private Json() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    /** For numbers, strings, and lists and maps of those. */
    static JsonNode tree(Object plain) {
        return MAPPER.valueToTree(plain);
    }

    static <T> List<ObjectNode> each(List<T> items, Function<T, ObjectNode> describe) {
        return items.stream().map(describe).toList();
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static ResponseEntity<byte[]> ok(JsonNode body) {
        return reply(ResponseEntity.ok(), body);
    }

    /** JSON whatever the request's {@code Accept} says: an upload must not be stored and then answered with 406. */
    static ResponseEntity<byte[]> reply(ResponseEntity.BodyBuilder head, JsonNode body) {
        return head.contentType(MediaType.APPLICATION_JSON).body(MAPPER.writeValueAsBytes(body));
    }
}
