package dev.paddock.api;

import dev.paddock.api.access.Role;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.JsonFaults;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The body that asks for an API key. It is strict, since a misspelt limit would be no limit. */
record KeyRequest(String name, Role role, @Nullable Integer requestsPerSecond) {
    private static final int MOST_BYTES = 4096;
    private static final int HIGHEST_RATE = 1_000_000;
    private static final String RATE = "requests_per_second";
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");
    private static final String REMEDY = "Send a body such as {\"name\": \"ci\", \"role\": \"manage\"}.";

    static KeyRequest read(InputStream body) throws IOException {
        JsonNode root = objectOf(body);
        require(
                List.of("name", "role", RATE).containsAll(root.propertyNames()),
                "The body may have only 'name', 'role' and '%s'.".formatted(RATE));
        JsonNode name = root.path("name");
        require(
                name.isString() && NAME.matcher(name.stringValue()).matches(),
                "The 'name' must be up to 128 letters, digits, '_', '.' or '-', and begin with neither of the last two.");
        Role role = Role.of(root.path("role").stringValueOpt().orElse(""));
        require(role != Role.NONE, "The 'role' must be 'infer', 'manage' or 'admin'.");
        if (!root.hasNonNull(RATE)) {
            return new KeyRequest(name.stringValue(), role, null);
        }
        JsonNode rate = root.get(RATE);
        require(
                rate.isNumber() && rate.canConvertToInt() && rate.intValue() >= 1 && rate.intValue() <= HIGHEST_RATE,
                "The '%s' must be a whole number from 1 to %s.".formatted(RATE, HIGHEST_RATE));
        return new KeyRequest(name.stringValue(), role, rate.intValue());
    }

    private static JsonNode objectOf(InputStream body) throws IOException {
        byte[] json = body.readNBytes(MOST_BYTES + 1);
        if (json.length > MOST_BYTES) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE, "The body is larger than %s bytes.".formatted(MOST_BYTES), REMEDY);
        }
        try {
            JsonNode root = Json.MAPPER.readTree(json);
            require(root.isObject(), "The body is not a JSON object.");
            return root;
        } catch (JacksonException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The body is not valid JSON%s.".formatted(JsonFaults.describe(malformed)),
                    REMEDY);
        }
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new PaddockException(ErrorCode.BAD_REQUEST, rule, REMEDY);
        }
    }
}
