package dev.paddock.cli;

import dev.paddock.inference.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** A model on a server, or one version of it: {@code digits}, {@code digits:2} or {@code digits:ALIAS}. */
record ModelName(String name, @Nullable String version) {
    /** Nothing that could be a path's {@code ..}, or end it early. */
    private static final String WORD = "\\w[\\w.-]*";

    /** A colon with nothing after it is refused: a script's empty variable must not mean every version. */
    static ModelName parse(String text) {
        String[] parts = text.split(":", 2);
        if (!text.matches("%s(:%s)?".formatted(WORD, WORD))) {
            throw new TypeConversionException("'%s' is not NAME or NAME:VERSION, in letters, digits, '_', '.' and '-'."
                    .formatted(Printable.line(text)));
        }
        return new ModelName(parts[0], parts.length > 1 ? parts[1] : null);
    }

    static boolean isName(String text) {
        return text.matches(WORD);
    }

    /** Its place under {@code /api} or {@code /v2}. */
    String path() {
        return "/models/" + name + (version == null ? "" : "/versions/" + version);
    }

    @Override
    public String toString() {
        return version == null ? name : name + ":" + version;
    }
}
