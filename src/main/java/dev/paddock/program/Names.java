package dev.paddock.program;

import java.util.List;
import java.util.stream.Collectors;

/** Lists of names, as errors print them. */
public final class Names {
    private static final int MOST_SHOWN = 12;

    private Names() {}

    /** The names in quotes; of a long list, the first few and a count. */
    public static String list(List<String> names) {
        String shown =
                names.stream().limit(MOST_SHOWN).map(name -> "'" + name + "'").collect(Collectors.joining(", "));
        return names.size() > MOST_SHOWN ? "%s and %s more".formatted(shown, names.size() - MOST_SHOWN) : shown;
    }
}
