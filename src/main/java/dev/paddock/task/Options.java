package dev.paddock.task;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.stream.Stream;

/** What one request changes in a task's steps, as the text of its query parameters. */
public record Options(Map<String, String> values) {
    public static final Options NONE = new Options(Map.of());

    public Options {
        values = Map.copyOf(values);
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public double number(String name, double fallback, double least, double most) {
        String text = values.get(name);
        if (text == null) {
            return fallback;
        }
        double value = parse(text);
        if (!(value >= least && value <= most)) {
            throw refusal(name, "a number from %s to %s".formatted(least, most));
        }
        return value;
    }

    public int integer(String name, int fallback, int least, int most) {
        String text = values.get(name);
        if (text == null) {
            return fallback;
        }
        double value = parse(text);
        if (!(value >= least && value <= most) || value != Math.rint(value)) {
            throw refusal(name, "a whole number from %s to %s".formatted(least, most));
        }
        return (int) value;
    }

    public boolean flag(String name, boolean fallback) {
        return choice(name, String.valueOf(fallback), "true", "false").equals("true");
    }

    public String choice(String name, String fallback, String... choices) {
        String text = values.get(name);
        if (text == null) {
            return fallback;
        }
        return Stream.of(choices)
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> refusal(name, "one of " + String.join(", ", choices)));
    }

    private static double parse(String text) {
        try {
            return new BigDecimal(text).doubleValue();
        } catch (NumberFormatException e) {
            return Double.NaN;
        }
    }

    private PaddockException refusal(String name, String expected) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "The option '%s' cannot be '%s'.".formatted(name, values.get(name)),
                "Give %s.".formatted(expected));
    }
}
