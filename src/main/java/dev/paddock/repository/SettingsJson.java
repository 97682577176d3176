package dev.paddock.repository;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.config.TaskKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A version's settings as JSON: what users write, and what the database keeps. */
public final class SettingsJson {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private SettingsJson() {}

    /** Nothing at all, as an empty form field sends, means the defaults. So does null, for any key. */
    public static Settings parse(byte[] json) {
        JsonNode root = readTree(json);
        Settings settings = Settings.defaults();
        if (root.isMissingNode() || root.isNull()) {
            return settings;
        }
        if (!root.isObject()) {
            throw refusal("The settings are not a JSON object.", "Write them as {\"outputs\": [\"name\"]}.");
        }
        for (Map.Entry<String, JsonNode> entry : root.properties()) {
            JsonNode value = entry.getValue();
            settings = switch (entry.getKey()) {
                case "inputs" -> settings.withInputs(values("inputs", value));
                case "outputs" -> settings.withOutputs(values("outputs", value));
                case "shapes" -> settings.withShapes(shapes(value));
                case "device" -> value.isNull() ? settings : settings.withDevice(text("device", value, "auto"));
                case "precision" ->
                    value.isNull() ? settings : settings.withPrecision(text("precision", value, "fp32"));
                case "task" -> value.isNull() ? settings : settings.withTask(task(value));
                default ->
                    throw refusal(
                            "There is no setting '%s'.".formatted(entry.getKey()),
                            "The settings are 'inputs', 'outputs', 'shapes', 'device', 'precision' and 'task'.");
            };
        }
        return settings;
    }

    public static ObjectNode toTree(Settings settings) {
        ObjectNode root = JSON.createObjectNode();
        settings.inputs().forEach(root.putObject("inputs")::put);
        settings.outputs().forEach(root.putObject("outputs")::put);
        ObjectNode shapes = root.putObject("shapes");
        settings.shapes().forEach((name, sizes) -> {
            ArrayNode shape = shapes.putArray(name);
            sizes.forEach(shape::add);
        });
        root.put("device", settings.device());
        if (!settings.precision().equals(Settings.defaults().precision())) {
            root.put("precision", settings.precision());
        }
        settings.task().ifPresent(task -> root.put("task", task));
        return root;
    }

    private static JsonNode readTree(byte[] json) {
        try {
            return JSON.readTree(json);
        } catch (JacksonException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The settings are not valid JSON%s.".formatted(JsonFaults.describe(malformed)),
                    "Write them as one JSON object in UTF-8.",
                    malformed);
        }
    }

    private static Map<String, String> values(String key, JsonNode node) {
        Map<String, String> values = new LinkedHashMap<>();
        if (node.isArray()) {
            for (JsonNode element : node) {
                String value = valueName(key, element);
                if (values.put(value, value) != null) {
                    throw refusal("Setting '%s' lists '%s' twice.".formatted(key, value), "List it once.");
                }
            }
        } else if (node.isObject()) {
            node.forEachEntry((name, value) -> values.put(name, valueName(key, value)));
        } else if (!node.isNull()) {
            throw notValues(key, node);
        }
        if (values.containsKey("")) {
            throw refusal("Setting '%s' has an empty name.".formatted(key), "Give every value a name to serve.");
        }
        return values;
    }

    private static String valueName(String key, JsonNode node) {
        if (!node.isString()) {
            throw notValues(key, node);
        }
        return node.stringValue();
    }

    private static PaddockException notValues(String key, JsonNode found) {
        return refusal(
                "Setting '%s' cannot hold %s.".formatted(key, JsonFaults.excerpt(found.toString())),
                "Give a list of values, as [\"name\", \"%53\"], or a map to them from the names to serve.");
    }

    private static Map<String, List<Long>> shapes(JsonNode node) {
        if (!node.isObject() && !node.isNull()) {
            throw notShapes(node);
        }
        Map<String, List<Long>> shapes = new LinkedHashMap<>();
        node.forEachEntry((name, shape) -> {
            if (!shape.isArray()) {
                throw notShapes(shape);
            }
            List<Long> sizes = new ArrayList<>();
            for (JsonNode size : shape) {
                if (!size.isNumber() || !size.canConvertToLong() || size.longValue() < -1) {
                    throw notShapes(shape);
                }
                sizes.add(size.longValue());
            }
            shapes.put(name, List.copyOf(sizes));
        });
        return shapes;
    }

    private static PaddockException notShapes(JsonNode found) {
        return refusal(
                "Setting 'shapes' cannot hold %s.".formatted(JsonFaults.excerpt(found.toString())),
                "Map each input to whole sizes, with -1 for one that may vary: {\"image\": [-1, 3, 224, 224]}.");
    }

    private static String task(JsonNode node) {
        return TaskKind.of(text("task", node, TaskKind.IMAGE_CLASSIFICATION.id()))
                .id();
    }

    private static String text(String key, JsonNode node, String example) {
        if (!node.isString()) {
            throw refusal(
                    "Setting '%s' cannot be %s.".formatted(key, JsonFaults.excerpt(node.toString())),
                    "Give a string, such as \"%s\".".formatted(example));
        }
        return node.stringValue();
    }

    private static PaddockException refusal(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_SETTINGS, detail, remedy);
    }
}
