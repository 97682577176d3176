package dev.paddock.api.access;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationUnit;

/** The {@code paddock.access.*} settings. */
public record AccessSettings(
        String adminKey,
        boolean open,
        List<String> allowedHosts,
        List<String> allowedOrigins,
        int requestsPerSecond,
        @DurationUnit(ChronoUnit.DAYS) Duration auditRetention,
        Oidc oidc) {
    private static final Pattern STRONG_KEY = Pattern.compile("\\p{Graph}{16,}");

    public AccessSettings {
        // A secret that was made from a file often ends in a line break.
        adminKey = adminKey.strip();
    }

    /** Not in the constructor, since Spring's report of a failure to bind may quote a value. */
    void check() {
        require(
                adminKey.isEmpty() || STRONG_KEY.matcher(adminKey).matches(),
                "admin-key is shorter than 16 characters, or has a space or one that is not ASCII.",
                "Make one with 'openssl rand -hex 24'.");
        require(
                !open || !namesAnAdmin(),
                "open is true, so the admin key or the OIDC issuer that is also set would protect nothing.",
                "Remove one or the other.");
        require(requestsPerSecond >= 0, "requests-per-second is negative.", "Give a rate, or 0 for no limit.");
        require(
                auditRetention.toDays() >= 1 && auditRetention.toDays() <= 36_500,
                "audit-retention is not from a day to a hundred years.",
                "Give a time such as 365d.");
        require(
                oidc.isOn() || oidc.audience().isBlank(),
                "oidc.audience is set, but no issuer.",
                "Set paddock.access.oidc.issuer too.");
        require(
                !oidc.isOn() || Oidc.isSafe(oidc.issuer()),
                "oidc.issuer is not an https address.",
                "Give it as the tokens' 'iss' claim does. Plain http is taken only on loopback.");
        require(
                !oidc.isOn() || !oidc.audience().isBlank(),
                "oidc.audience is empty, so a token for any other service would be taken.",
                "Give the 'aud' claim that the issuer puts in tokens for Paddock.");
    }

    /** Whether the settings alone can let an admin in. */
    boolean namesAnAdmin() {
        return !adminKey.isEmpty() || oidc.isOn();
    }

    static void require(boolean holds, String fault, String remedy) {
        if (!holds) {
            throw new PaddockException(ErrorCode.BAD_SETTINGS, "paddock.access." + fault, remedy);
        }
    }

    /** Without the key. */
    @Override
    public String toString() {
        return "paddock.access";
    }

    public record Oidc(String issuer, String audience, String rolesClaim, String rolePrefix) {
        private static final Pattern SAFE =
                Pattern.compile("https://[^/@\\s]+(/\\S*)?|http://(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?(/\\S*)?");

        boolean isOn() {
            return !issuer.isBlank();
        }

        /** Whether no one on the way to this address could swap the keys that it serves. */
        static boolean isSafe(String address) {
            return SAFE.matcher(address).matches();
        }
    }
}
