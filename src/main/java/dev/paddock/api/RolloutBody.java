package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.JsonFaults;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The small JSON object of a routing change. It is strict, since a misspelt key would move live traffic. */
final class RolloutBody {
    private static final int MAX_BYTES = 4096;

    private final JsonNode root;
    private final String remedy;

    /** The route takes {@code version}, and any of {@code numbers}. */
    RolloutBody(HttpServletRequest request, String example, String... numbers) throws IOException {
        this.remedy = "Send a body such as %s.".formatted(example);
        Query.requireNone(request);
        byte[] json = request.getInputStream().readNBytes(MAX_BYTES + 1);
        if (json.length > MAX_BYTES) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE, "The body is larger than %s bytes.".formatted(MAX_BYTES), remedy);
        }
        try {
            this.root = Json.MAPPER.readTree(json);
        } catch (JacksonException malformed) {
            throw refusal("The body is not valid JSON%s.".formatted(JsonFaults.describe(malformed)));
        }
        if (!root.isObject()) {
            throw refusal("The body is not a JSON object.");
        }
        for (String key : root.propertyNames()) {
            if (!key.equals("version") && !List.of(numbers).contains(key)) {
                throw refusal("This route takes no key '%s'.".formatted(JsonFaults.excerpt(key)));
            }
        }
    }

    int version() {
        JsonNode version = required("version");
        if (!version.canConvertToInt() || version.intValue() < 1) {
            throw cannotBe("version");
        }
        return version.intValue();
    }

    double number(String key) {
        JsonNode number = required(key);
        return number.doubleValueOpt().orElseThrow(() -> cannotBe(key));
    }

    double number(String key, double otherwise) {
        return root.has(key) ? number(key) : otherwise;
    }

    private JsonNode required(String key) {
        if (!root.has(key)) {
            throw refusal("The body has no '%s'.".formatted(key));
        }
        if (!root.get(key).isNumber()) {
            throw cannotBe(key);
        }
        return root.get(key);
    }

    private PaddockException cannotBe(String key) {
        return refusal("The '%s' cannot be %s."
                .formatted(key, JsonFaults.excerpt(root.get(key).toString())));
    }

    private PaddockException refusal(String detail) {
        return new PaddockException(ErrorCode.BAD_REQUEST, detail, remedy);
    }
}
