package dev.paddock.api.access;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.JsonFaults;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps web pages from driving the server through a visitor's browser. A foreign page shows in {@code Origin}. One that
 * has pointed its own name at the server (DNS rebinding) is of the same origin, but shows in {@code Host}.
 */
public final class Origins {
    /** Hosts that no name server has a say in. */
    private static final Pattern FIXED_HOST = Pattern.compile("localhost|\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");

    private static final Pattern HOST_RULE =
            Pattern.compile("\\*|(\\*\\.)?[\\w.-]+|\\[?[0-9a-f]*:[0-9a-f.]*:[0-9a-f:.]*]?");
    private static final Pattern ORIGIN_RULE =
            Pattern.compile("[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:.]+])(:\\d+)?");

    private final List<String> hosts;
    private final List<String> origins;
    private final boolean loopback;
    private final boolean checksHost;

    Origins(AccessSettings settings, boolean loopback) {
        this.hosts = rules(settings.allowedHosts());
        this.origins = rules(settings.allowedOrigins());
        this.loopback = loopback;
        // Where only a key gets in, a rebound page gains nothing, and the server's names are seldom all known.
        this.checksHost = (loopback || settings.open() || !hosts.isEmpty()) && !hosts.contains("*");
        for (String host : hosts) {
            AccessSettings.require(
                    HOST_RULE.matcher(host).matches(),
                    "allowed-hosts cannot have '%s'.".formatted(host),
                    "Give names with no scheme or port, such as paddock.example.com or *.example.com.");
        }
        for (String origin : origins) {
            AccessSettings.require(
                    ORIGIN_RULE.matcher(origin).matches(),
                    "allowed-origins cannot have '%s'.".formatted(origin),
                    "Give each origin in full and with no path, such as https://app.example.com.");
        }
    }

    private static List<String> rules(List<String> given) {
        return given.stream()
                .map(rule -> rule.strip().toLowerCase(Locale.ROOT))
                .filter(rule -> !rule.isEmpty())
                .toList();
    }

    /**
     * Refuses a request that a foreign page has sent.
     *
     * @param authority the host and port that the request names. No browser leaves it out.
     * @param needsKey false for probes and pages, which a load balancer may ask for under any name
     */
    public void check(@Nullable String authority, @Nullable String origin, boolean needsKey) {
        if (checksHost && authority != null && (needsKey || loopback) && !isOurs(hostOf(authority))) {
            throw new PaddockException(
                    ErrorCode.FORBIDDEN,
                    "This server does not answer to the host name '%s'."
                            .formatted(JsonFaults.excerpt(hostOf(authority))),
                    "Use its IP address, or add the name to paddock.access.allowed-hosts.");
        }
        if (origin != null && !isListed(origin) && !isSame(origin, authority)) {
            throw new PaddockException(
                    ErrorCode.FORBIDDEN,
                    "Web pages from '%s' may not call this server.".formatted(JsonFaults.excerpt(origin)),
                    "If the page is yours, add its origin to paddock.access.allowed-origins.");
        }
    }

    /** Whether this foreign origin may call, and read the replies. */
    public boolean isListed(String origin) {
        return origins.contains(origin);
    }

    /** Either scheme will do, since a proxy in front may have ended TLS. */
    private static boolean isSame(String origin, @Nullable String authority) {
        return authority != null
                && (matches(origin, "http://", authority, ":80") || matches(origin, "https://", authority, ":443"));
    }

    private static boolean matches(String origin, String scheme, String authority, String usualPort) {
        String own = scheme + authority;
        return own.equalsIgnoreCase(origin) || own.equalsIgnoreCase(origin + usualPort);
    }

    private boolean isOurs(String host) {
        if (FIXED_HOST.matcher(host).matches()) {
            return true;
        }
        for (String rule : hosts) {
            if (rule.startsWith("*.") ? host.endsWith(rule.substring(1)) : host.equals(rule)) {
                return true;
            }
        }
        return false;
    }

    private static String hostOf(String authority) {
        int colon = authority.lastIndexOf(':');
        String host = colon > authority.lastIndexOf(']') ? authority.substring(0, colon) : authority;
        return (host.endsWith(".") ? host.substring(0, host.length() - 1) : host).toLowerCase(Locale.ROOT);
    }
}
