package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Urgency;
import dev.paddock.program.Names;
import dev.paddock.scheduler.Priority;
import dev.paddock.task.Options;
import jakarta.servlet.http.HttpServletRequest;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A request's query, in which a misspelt key is refused. The servlet API's parameters will not do: to find them, it
 * consumes a body that curl has labelled as a form.
 */
final class Query {
    private static final String PRIORITY = "priority";
    private static final String TIMEOUT = "timeout";

    private final Map<String, String> values = new HashMap<>();

    Query(HttpServletRequest request, String... keys) {
        String query = request.getQueryString();
        for (String pair : query == null || query.isEmpty() ? new String[0] : query.split("&", -1)) {
            String[] sides = pair.split("=", 2);
            String key = decode(sides[0]);
            if (!List.of(keys).contains(key)) {
                throw refusal(
                        "This route has no query parameter '%s'.".formatted(key),
                        keys.length == 0 ? "Send no query." : "Use only %s.".formatted(Names.list(List.of(keys))));
            }
            if (values.put(key, sides.length > 1 ? decode(sides[1]) : "") != null) {
                throw refusal("The query gives '%s' twice.".formatted(key), "Give it once.");
            }
        }
    }

    /** For a route that runs a session, and so also takes what {@link #urgency} reads. */
    static Query ofSession(HttpServletRequest request, List<String> options) {
        return new Query(
                request,
                Stream.concat(options.stream(), Stream.of(PRIORITY, TIMEOUT)).toArray(String[]::new));
    }

    static void requireNone(HttpServletRequest request) {
        var unused = new Query(request);
    }

    Optional<String> text(String key) {
        return Optional.ofNullable(values.get(key));
    }

    Options options() {
        Map<String, String> options = new HashMap<>(values);
        options.remove(PRIORITY);
        options.remove(TIMEOUT);
        return new Options(options);
    }

    Urgency urgency() {
        return new Urgency(
                Priority.ofLevel(count(PRIORITY, "Give 1 for high, 2 for normal or 3 for low.")),
                Urgency.timeoutOf(count(TIMEOUT, "Give a whole number of microseconds, such as 500000.")));
    }

    String required(String key) {
        return text(key)
                .orElseThrow(() -> refusal(
                        "The query has no '%s'.".formatted(key), "Add ?%s=..., percent-encoded.".formatted(key)));
    }

    double number(String key, double otherwise) {
        try {
            return text(key).map(text -> new BigDecimal(text).doubleValue()).orElse(otherwise);
        } catch (NumberFormatException notANumber) {
            throw cannotBe(key, "Give a number, such as 1e-5.");
        }
    }

    Optional<Integer> integer(String key) {
        try {
            return text(key).map(Integer::parseInt);
        } catch (NumberFormatException notWhole) {
            throw cannotBe(key, "Give a whole number.");
        }
    }

    /** One of the choices, spelt in lower case. */
    <T> T choice(String key, List<T> choices, T otherwise) {
        List<String> spellings = choices.stream()
                .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
                .toList();
        int position = text(key).map(spellings::indexOf).orElse(choices.indexOf(otherwise));
        if (position < 0) {
            throw cannotBe(key, "Use one of %s.".formatted(Names.list(spellings)));
        }
        return choices.get(position);
    }

    private long count(String key, String remedy) {
        try {
            long count = Long.parseLong(values.getOrDefault(key, "0"));
            if (count < 0) {
                throw cannotBe(key, remedy);
            }
            return count;
        } catch (NumberFormatException notWhole) {
            throw cannotBe(key, remedy);
        }
    }

    private PaddockException cannotBe(String key, String remedy) {
        return refusal("The query's '%s' cannot be '%s'.".formatted(key, values.get(key)), remedy);
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            throw refusal("'%s' in the query is not percent-encoded.".formatted(text), "Write a percent sign as %25.");
        }
    }

    private static PaddockException refusal(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_REQUEST, detail, remedy);
    }
}
