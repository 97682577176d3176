package dev.paddock.inference;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes users' text safe for a log or a terminal. */
public final class Printable {
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private Printable() {}

    /** The text with no line break that could forge an entry, and no escape that a terminal would obey. */
    public static String line(@Nullable Object text) {
        return CONTROLS.matcher(String.valueOf(text)).replaceAll(" ");
    }
}
