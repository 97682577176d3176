package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code paddock.database.*} settings. With no URL, the database is H2, in the data folder. */
public record DatabaseSettings(String url, String username, String password) {
    public static final DatabaseSettings EMBEDDED = new DatabaseSettings("", "", "");

    private static final String HOST = "(\\[[\\p{XDigit}:.]+]|[\\w.-]+)(:\\d{1,5})?";
    private static final Pattern POSTGRESQL =
            Pattern.compile("jdbc:postgresql://%s(,%s)*/[^/?@]*(\\?.*)?".formatted(HOST, HOST));
    private static final Pattern PASSWORD_IN_URL = Pattern.compile("(?i)password=([^&;]+)");

    /** Not in the constructor, since Spring would print the last value that it had bound. */
    public DatabaseSettings checked() {
        if (!isEmbedded() && !(POSTGRESQL.matcher(url).matches() && isWellEscaped())) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "paddock.database.url is not a JDBC URL of PostgreSQL.",
                    "Write jdbc:postgresql://HOST:5432/DATABASE, and set paddock.database.username and"
                            + " paddock.database.password.");
        }
        return this;
    }

    @Override
    public String toString() {
        return isEmbedded() ? "H2" : "PostgreSQL";
    }

    boolean isEmbedded() {
        return url.isBlank();
    }

    /** The URL is one, since it may hold a password. */
    List<String> secrets() {
        List<String> secrets = new ArrayList<>(List.of(url, password));
        for (Matcher found = PASSWORD_IN_URL.matcher(url); found.find(); ) {
            secrets.add(found.group(1));
        }
        return secrets;
    }

    private boolean isWellEscaped() {
        try {
            var unused = URLDecoder.decode(url, StandardCharsets.UTF_8);
            return true;
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }
}
