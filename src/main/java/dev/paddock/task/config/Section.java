package dev.paddock.task.config;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;

/**
 * A map in a configuration file. Every scalar is the text that was written, so that a label such as {@code no} or
 * {@code 007} stays as it is; the getters give it a type, and name the file and the key when they cannot.
 */
public final class Section {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL", "None");

    private final String file;
    private final String name;
    private final Map<?, ?> entries;

    Section(String file, String name, Map<?, ?> entries) {
        this.file = file;
        this.name = name;
        this.entries = entries;
    }

    /** A section with no keys, whose getters all give their defaults. */
    public static Section empty(String name) {
        return new Section("the standard steps", name, Map.of());
    }

    /** The key that it is under, or a step's type. */
    public String name() {
        return name;
    }

    public boolean has(String key) {
        Object value = entries.get(key);
        return value != null && !(value instanceof String text && NULLS.contains(text));
    }

    /** Whether the key is there at all, even with nothing under it. */
    public boolean mentions(String key) {
        return entries.containsKey(key);
    }

    public List<String> keys() {
        return entries.keySet().stream()
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .toList();
    }

    /** Whether the key holds a map. */
    public boolean hasSection(String key) {
        return entries.get(key) instanceof Map;
    }

    /** Empty if the key is absent. */
    public Section section(String key) {
        if (!has(key)) {
            return new Section(file, key, Map.of());
        }
        if (entries.get(key) instanceof Map<?, ?> map) {
            return new Section(file, key, map);
        }
        throw invalid(key, "a map");
    }

    public String text(String key, String fallback) {
        if (!has(key)) {
            return fallback;
        }
        if (entries.get(key) instanceof String text) {
            return text;
        }
        throw invalid(key, "a single value");
    }

    public boolean flag(String key, boolean fallback) {
        return switch (text(key, String.valueOf(fallback)).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw invalid(key, "true or false");
        };
    }

    /** Also reads a quotient, such as {@code 1./255.}. */
    public double number(String key, double fallback) {
        return has(key) ? parse(key, text(key, "")) : fallback;
    }

    public int integer(String key, int fallback) {
        return whole(key, number(key, fallback));
    }

    /** A list of numbers, or a single one as a list of one. */
    public double[] numbers(String key, double... fallback) {
        if (!has(key)) {
            return fallback;
        }
        List<String> texts = entries.get(key) instanceof String one ? List.of(one) : texts(key);
        return texts.stream().mapToDouble(text -> parse(key, text)).toArray();
    }

    public int[] integers(String key, int... fallback) {
        return has(key)
                ? DoubleStream.of(numbers(key)).mapToInt(n -> whole(key, n)).toArray()
                : fallback;
    }

    /** A list, untrimmed; empty if the key is absent. */
    public List<String> texts(String key) {
        List<String> texts = new ArrayList<>();
        for (Object item : list(key)) {
            if (!(item instanceof String text)) {
                throw invalid(key, "a list of single values");
            }
            texts.add(text);
        }
        return List.copyOf(texts);
    }

    /** A list of steps, each written as {@code Name: {parameters}} or as {@code {type: Name, parameters}}. */
    List<Section> steps(String key) {
        List<Section> steps = new ArrayList<>();
        for (Object item : list(key)) {
            if (item instanceof Map<?, ?> map && map.get("type") instanceof String type) {
                steps.add(new Section(file, type, map));
            } else if (item instanceof Map<?, ?> map && map.size() == 1) {
                steps.add(new Section(file, key, map)
                        .section(String.valueOf(map.keySet().iterator().next())));
            } else if (item instanceof String bare) {
                steps.add(new Section(file, bare, Map.of()));
            } else {
                throw invalid(key, "a list of steps");
            }
        }
        return List.copyOf(steps);
    }

    /** The refusal of a step that is not implemented. */
    public PaddockException unsupported() {
        return refusal("The step '%s' in %s is not supported.".formatted(name, file));
    }

    /** The refusal of a value that is not implemented. */
    public PaddockException unsupported(String key) {
        return refusal("In %s, '%s' of '%s' is %s, which is not supported.".formatted(file, key, name, shown(key)));
    }

    /** The refusal of a wrong value; {@code expected} finishes the sentence "it should be". */
    public PaddockException invalid(String key, String expected) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_TASK,
                "In %s, '%s' of '%s' is %s, but it should be %s.".formatted(file, key, name, shown(key), expected),
                "Correct the file and upload the model again.");
    }

    private static PaddockException refusal(String detail) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_TASK, detail, "Do that step in the client, and send tensors to /v2.");
    }

    /** Never prints a nested value, which aliases can make endless. */
    private String shown(String key) {
        Object value = entries.get(key);
        if (value instanceof List<?> list && list.size() <= 8 && list.stream().allMatch(String.class::isInstance)) {
            value = list.toString();
        }
        if (value instanceof String text) {
            return text.length() > 60 ? text.substring(0, 60) + "…" : text;
        }
        return value == null ? "missing" : value instanceof List ? "a list" : "a map";
    }

    private List<?> list(String key) {
        if (!has(key)) {
            return List.of();
        }
        if (entries.get(key) instanceof List<?> list) {
            return list;
        }
        throw invalid(key, "a list");
    }

    private double parse(String key, String text) {
        int slash = text.indexOf('/');
        try {
            double value = slash < 0
                    ? Double.parseDouble(text)
                    : Double.parseDouble(text.substring(0, slash)) / Double.parseDouble(text.substring(slash + 1));
            if (Double.isFinite(value)) {
                return value;
            }
            throw invalid(key, "a finite number");
        } catch (NumberFormatException e) {
            throw invalid(key, "a number");
        }
    }

    private int whole(String key, double number) {
        if (number != (int) number) {
            throw invalid(key, "whole");
        }
        return (int) number;
    }
}
