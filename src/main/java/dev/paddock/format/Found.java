package dev.paddock.format;

import java.io.IOException;
import java.util.Locale;

/**
 * A file and what it holds.
 *
 * @param file its name has forward slashes, and starts with the names of the archives that it came from
 */
record Found(SourceFile file, Content content) {
    static Found inspect(SourceFile file) {
        try {
            return new Found(
                    new SourceFile(file.name().replace('\\', '/'), file.content()), Content.of(file.content()));
        } catch (IOException e) {
            throw Refusals.unreadable(file.name(), e);
        }
    }

    String name() {
        return file.name();
    }

    /** Empty, or ends in a slash. */
    String folder() {
        return name().substring(0, name().lastIndexOf('/') + 1);
    }

    String baseName() {
        return name().substring(name().lastIndexOf('/') + 1);
    }

    /** The name with its folder, in lower case, less its extension. */
    String stem() {
        int dot = baseName().lastIndexOf('.');
        return (folder() + (dot < 0 ? baseName() : baseName().substring(0, dot))).toLowerCase(Locale.ROOT);
    }

    boolean endsWith(String... endings) {
        String lowerCase = name().toLowerCase(Locale.ROOT);
        for (String ending : endings) {
            if (lowerCase.endsWith(ending)) {
                return true;
            }
        }
        return false;
    }
}
