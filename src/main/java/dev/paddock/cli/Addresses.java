package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/** Checks the addresses and secrets that options and variables give. */
final class Addresses {
    private Addresses() {}

    /** An address to append a path to. {@code host:port} alone means HTTP. */
    static String base(String text, String source) {
        String address = (text.contains("://") ? text : "http://" + text).replaceFirst("/+$", "");
        try {
            URI uri = new URI(address);
            if (isWeb(uri) && uri.getUserInfo() == null && uri.getQuery() == null && uri.getFragment() == null) {
                return address;
            }
        } catch (URISyntaxException malformed) {
            // Refused below, and not quoted, as it may hold a password.
        }
        throw new Failure(
                ErrorCode.BAD_REQUEST,
                "%s is not an address that can be used.".formatted(source),
                "Write it as http://HOST:PORT or https://HOST, with no password or query.");
    }

    static boolean isWeb(URI uri) {
        return uri.getHost() != null
                && uri.getPort() <= 0xffff
                && ("http".equalsIgnoreCase(uri.getScheme()) || isSecure(uri));
    }

    static boolean isSecure(URI uri) {
        return "https".equalsIgnoreCase(uri.getScheme());
    }

    static boolean haveOneOrigin(URI a, URI b) {
        return isSecure(a) == isSecure(b) && a.getHost().equalsIgnoreCase(b.getHost()) && port(a) == port(b);
    }

    static int port(URI uri) {
        return uri.getPort() >= 0 ? uri.getPort() : isSecure(uri) ? 443 : 80;
    }

    /** The value of an {@code Authorization} header. The JDK would quote a bad one in its exception. */
    static String bearer(String secret, String source) {
        if (!secret.strip().matches("\\p{Graph}+")) {
            throw new Failure(
                    ErrorCode.BAD_REQUEST,
                    "%s is empty, or has a character that no key has.".formatted(source),
                    "Copy it again, with no spaces or line breaks inside.");
        }
        return "Bearer " + secret.strip();
    }

    /** Percent-encodes one segment of a path. */
    static String segment(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
