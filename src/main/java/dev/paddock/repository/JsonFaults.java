package dev.paddock.repository;

import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;

/** Words for what is wrong with a user's JSON. */
public final class JsonFaults {
    private static final int EXCERPT_LENGTH = 60;

    /** Jackson's advice on its own options and classes, which is of no use to the sender. */
    private static final Pattern ASIDES = Pattern.compile(
            "(?s)(: enable `| \\(start marker at| \\(for \\w+ starting at| \\(not recognized| found after value|, from `).*");

    private JsonFaults() {}

    /** The place and the cause, to follow the words "not valid JSON". */
    public static String describe(JacksonException fault) {
        TokenStreamLocation at = fault.getLocation();
        String place = at == null || at.getLineNr() < 1 || at.getColumnNr() < 1
                ? ""
                : " at line %s, column %s".formatted(at.getLineNr(), at.getColumnNr());
        return place + ": " + ASIDES.matcher(fault.getOriginalMessage()).replaceFirst("");
    }

    /** As much of a value as an error should quote. */
    public static String excerpt(String text) {
        return text.codePointCount(0, text.length()) <= EXCERPT_LENGTH
                ? text
                : text.substring(0, text.offsetByCodePoints(0, EXCERPT_LENGTH)) + "...";
    }
}
