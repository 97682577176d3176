package dev.paddock.api.access;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Making, hashing and hiding secrets. */
final class Secrets {
    /** A key is this, its id, an underscore and its random part. Scanners can look for that. */
    static final String PREFIX = "pdk_";

    private static final Pattern KEY_OR_TOKEN =
            Pattern.compile(PREFIX + "\\p{XDigit}{12}_\\p{XDigit}+|eyJ[\\w-]+\\.[\\w-]+\\.[\\w-]*");

    private Secrets() {}

    static String randomHex(int bytes) {
        byte[] random = new byte[bytes];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /** Keys are too random to guess, so a slow hash would add only time to every request. */
    static String hash(String secret) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(secret.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException inEveryJdk) {
            throw new IllegalStateException(inEveryJdk);
        }
    }

    /** For text in which a user may have put a secret by mistake. */
    static String hide(String text) {
        return KEY_OR_TOKEN.matcher(text).replaceAll("[secret]");
    }
}
