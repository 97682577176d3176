package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.Options;
import dev.paddock.task.ocr.OcrParameters;
import dev.paddock.task.ocr.Role;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A pipeline's definition, as it is sent, stored and shown. */
public final class PipelineJson {
    private static final String TYPE = "ocr";
    private static final String EXAMPLE =
            "Send JSON such as {\"type\": \"ocr\", \"detector\": \"det\", \"recognizer\": \"rec\"}.";
    private static final List<String> KEYS = Stream.of(
                    Stream.of("name", "type"), Stream.of(Role.values()).map(Role::key), OcrParameters.OPTIONS.stream())
            .flatMap(keys -> keys)
            .toList();
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private PipelineJson() {}

    public static StoredPipeline parse(String name, byte[] json) {
        JsonNode tree = read(json);
        for (String key : tree.propertyNames()) {
            if (!KEYS.contains(key)) {
                throw refusal(
                        "A pipeline has no key '%s'.".formatted(JsonFaults.excerpt(key)),
                        "Use only %s.".formatted(String.join(", ", KEYS)));
            }
        }
        if (!text(tree, "type").orElse("").equals(TYPE)) {
            throw refusal("The pipeline's 'type' must be \"%s\".".formatted(TYPE), EXAMPLE);
        }
        if (!text(tree, "name").orElse(name).equals(name)) {
            throw refusal("The body's 'name' is not the one in the path.", "Leave it out.");
        }
        Map<Role, String> models = new EnumMap<>(Role.class);
        for (Role role : Role.values()) {
            text(tree, role.key()).ifPresent(model -> models.put(role, model));
            if (!role.isOptional() && !models.containsKey(role)) {
                throw refusal("The pipeline has no '%s'.".formatted(role.key()), EXAMPLE);
            }
        }
        return new StoredPipeline(name, models, OcrParameters.DEFAULTS.with(parameters(tree)));
    }

    public static ObjectNode toTree(StoredPipeline pipeline) {
        ObjectNode tree = MAPPER.createObjectNode().put("name", pipeline.name()).put("type", TYPE);
        pipeline.models().forEach((role, model) -> tree.put(role.key(), model));
        pipeline.parameters().fields().forEach((key, value) -> tree.set(key, MAPPER.valueToTree(value)));
        return tree;
    }

    private static JsonNode read(byte[] json) {
        try {
            JsonNode tree = MAPPER.readTree(json);
            if (!tree.isObject()) {
                throw refusal("The body is not a JSON object.", EXAMPLE);
            }
            return tree;
        } catch (JacksonException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The body is not valid JSON%s.".formatted(JsonFaults.describe(malformed)),
                    EXAMPLE,
                    malformed);
        }
    }

    private static Options parameters(JsonNode tree) {
        Map<String, String> given = new HashMap<>();
        OcrParameters.DEFAULTS.fields().forEach((key, usual) -> {
            if (tree.has(key)) {
                // Quoted, a number is no number.
                JsonNode value = tree.get(key);
                given.put(key, usual instanceof String && value.isString() ? value.stringValue() : value.toString());
            }
        });
        return new Options(given);
    }

    private static Optional<String> text(JsonNode tree, String key) {
        if (tree.hasNonNull(key) && !tree.get(key).isString()) {
            throw refusal("The pipeline's '%s' is not a string.".formatted(key), EXAMPLE);
        }
        return tree.path(key).stringValueOpt();
    }

    private static PaddockException refusal(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_SETTINGS, detail, remedy);
    }
}
