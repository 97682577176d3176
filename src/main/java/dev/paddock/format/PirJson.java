package dev.paddock.format;

import dev.paddock.error.Limit;
import dev.paddock.program.Declared;
import dev.paddock.tensor.DType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The vocabulary of PIR's JSON: names, value numbers, types and attributes. */
final class PirJson {
    /** A block lies six levels of JSON below its parent. */
    private static final int JSON_DEPTH = 6 * (int) Limit.PROGRAM_DEPTH.ceiling() + 50;

    /** An operator takes about a hundred, and each some 50 bytes of the tree, which must not fill the heap. */
    private static final long MOST_TOKENS = Runtime.getRuntime().maxMemory() / 80;

    static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(JSON_DEPTH)
                            .maxTokenCount(MOST_TOKENS)
                            .build())
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(JSON_DEPTH)
                            .build())
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .build())
            .build();

    private static final Map<String, DType> ELEMENT_TYPES = Map.ofEntries(
            Map.entry("t_bool", DType.BOOL),
            Map.entry("t_i8", DType.INT8),
            Map.entry("t_ui8", DType.UINT8),
            Map.entry("t_i16", DType.INT16),
            Map.entry("t_i32", DType.INT32),
            Map.entry("t_i64", DType.INT64),
            Map.entry("t_index", DType.INT64),
            Map.entry("t_f16", DType.FLOAT16),
            Map.entry("t_bf16", DType.BFLOAT16),
            Map.entry("t_f32", DType.FLOAT32),
            Map.entry("t_f64", DType.FLOAT64),
            Map.entry("t_c64", DType.COMPLEX64),
            Map.entry("t_c128", DType.COMPLEX128));

    private static final Map<String, String> DIALECTS =
            Map.of("0", "builtin", "1", "pd_op", "2", "cf", "3", "custom_op", "4", "dist_op");

    private PirJson() {}

    static JsonNode parse(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return MAPPER.readTree(in);
        }
    }

    /** The only block of a region. */
    static JsonNode blockOf(JsonNode region) {
        JsonNode blocks = list(region, "blocks");
        if (blocks.size() > 1) {
            throw new Malformed("a region has more than one block");
        }
        return blocks.path(0);
    }

    static JsonNode topBlock(JsonNode root) {
        JsonNode regions = list(root.path("program"), "regions");
        if (regions.size() != 1 || !blockOf(regions.get(0)).path("ops").isArray()) {
            throw new Malformed("it does not have one top block");
        }
        return blockOf(regions.get(0));
    }

    /** A member that is a list, or is left out. */
    static JsonNode list(JsonNode parent, String key) {
        JsonNode list = parent.path(key);
        if (!list.isArray() && !list.isMissingNode() && !list.isNull()) {
            throw new Malformed("a member '%s' is not a list".formatted(key));
        }
        return list;
    }

    /** An operator's name as {@link dev.paddock.program.Operation} spells it. */
    static String operatorName(JsonNode op) {
        String tag = text(op.path("#"));
        int dot = tag.indexOf('.');
        if (dot < 0) {
            return tag.equals("p") ? "builtin.parameter" : tag;
        }
        String dialect = DIALECTS.getOrDefault(tag.substring(0, dot), tag.substring(0, dot));
        return dialect.equals("pd_op") ? tag.substring(dot + 1) : dialect + tag.substring(dot);
    }

    static String withoutDialect(String name) {
        return name.substring(name.indexOf('.') + 1);
    }

    /** An operator's results. The short form of a parameter has its one result outside any list. */
    static Iterable<JsonNode> results(JsonNode op) {
        return op.path("O").isObject() ? List.of(op.path("O")) : list(op, "O");
    }

    /** The number of an operand, result or block argument; 0 if it is omitted. */
    static long number(JsonNode value) {
        return integer(value.has("%") ? value.path("%") : value.path("#"));
    }

    static long integer(JsonNode node) {
        if (!node.isNumber() || !node.canConvertToLong()) {
            throw new Malformed("a whole number is missing or out of range");
        }
        return node.longValue();
    }

    static String text(JsonNode node) {
        if (!node.isString()) {
            throw new Malformed("a name is missing");
        }
        return node.stringValue();
    }

    static Declared type(JsonNode type) {
        String tag = tag(type);
        JsonNode payload = type.path("D");
        if (tag.equals("t_vec")) {
            return new Declared.Tuple(
                    list(type, "D").valueStream().map(PirJson::type).toList());
        }
        if (!tag.equals("t_dtensor") && !tag.equals("t_dense_tensor_array")) {
            return new Declared.Opaque(tag.equals("NULL") ? "a value with no type" : "a value of type " + tag);
        }
        DType dtype = ELEMENT_TYPES.get(tag(payload.path(0)));
        if (dtype == null) {
            return new Declared.Opaque("a tensor of " + tag(payload.path(0)));
        }
        if (tag.equals("t_dense_tensor_array")) {
            return new Declared.TensorArray(dtype);
        }
        if (!payload.path(1).isArray()) {
            throw new Malformed("a tensor type has no shape");
        }
        List<Long> dims = payload.path(1)
                .valueStream()
                .map(size -> Math.max(-1, integer(size)))
                .toList();
        return new Declared.Dense(dtype, dims, payload.path(3).size());
    }

    static ObjectNode denseType(Declared.Dense type) {
        String element = ELEMENT_TYPES.entrySet().stream()
                .filter(entry ->
                        entry.getValue() == type.dtype() && !entry.getKey().equals("t_index"))
                .findFirst()
                .orElseThrow()
                .getKey();
        return tagged("0.t_dtensor", List.of(Map.of("#", "0." + element), type.dims(), "NCHW", List.of(), 0));
    }

    /** A type or an attribute's value. */
    static ObjectNode tagged(String tag, Object payload) {
        return MAPPER.createObjectNode().put("#", tag).set("D", MAPPER.valueToTree(payload));
    }

    static Map<String, Object> attributes(JsonNode op, String key) {
        Map<String, Object> attributes = new LinkedHashMap<>();
        for (JsonNode entry : list(op, key)) {
            attribute(entry.path("AT")).ifPresent(value -> attributes.put(text(entry.path("N")), value));
        }
        return attributes;
    }

    private static Optional<Object> attribute(JsonNode attribute) {
        JsonNode payload = attribute.path("D");
        return switch (tag(attribute)) {
            case "a_bool" -> Optional.of(payload.isBoolean() ? payload.booleanValue() : integer(payload) != 0);
            case "a_i32", "a_i64", "a_index" -> Optional.of(integer(payload));
            case "a_f32" -> Optional.of((double) (float) real(attribute.has("VD") ? attribute.path("VD") : payload));
            case "a_f64" -> Optional.of(real(attribute.has("VD") ? attribute.path("VD") : payload));
            case "a_c64", "a_c128" -> Optional.of(List.of(real(payload.path(0)), real(payload.path(1))));
            case "a_str", "a_tensorname", "a_dtype", "a_layout" -> Optional.of(text(payload));
            case "a_type" ->
                Optional.ofNullable(ELEMENT_TYPES.get(tag(payload))).map(DType::toString);
            case "a_intarray" ->
                Optional.of(
                        list(attribute, "D").valueStream().map(PirJson::integer).toList());
            case "a_array" -> Optional.of(elements(list(attribute, "D")));
            case "a_scalar" -> Optional.of(scalar(payload));
            // Places, sharding and pointers say nothing of what an operator computes.
            default -> Optional.empty();
        };
    }

    private static List<Object> elements(JsonNode array) {
        List<Object> elements = new ArrayList<>(array.size());
        array.forEach(element -> attribute(element).ifPresent(elements::add));
        return List.copyOf(elements);
    }

    private static Object scalar(JsonNode payload) {
        String dtype = text(payload.path(0));
        JsonNode value = payload.path(1);
        if (dtype.startsWith("complex")) {
            return List.of(real(value), real(payload.path(2)));
        }
        if (value.isBoolean()) {
            return value.booleanValue();
        }
        return dtype.contains("float") ? (Object) real(value) : (Object) integer(value);
    }

    private static double real(JsonNode node) {
        if (node.isNumber()) {
            return node.numberValue().doubleValue();
        }
        // A null is how JSON writers spell any non-finite number, so which one it was is lost.
        return switch (node.isString() ? node.stringValue().toUpperCase(Locale.ROOT) : "") {
            case "NAN" -> Double.NaN;
            case "INF" -> Double.POSITIVE_INFINITY;
            case "-INF" -> Double.NEGATIVE_INFINITY;
            default -> throw new Malformed("a floating-point attribute has no value");
        };
    }

    private static String tag(JsonNode tagged) {
        return tagged.path("#").isString() ? withoutDialect(tagged.path("#").stringValue()) : "NULL";
    }
}
