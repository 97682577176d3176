package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.net.URI;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.convert.DurationUnit;

/**
 * The {@code paddock.storage.*} settings.
 *
 * @param grace how long a file stays once no version has it
 */
public record StorageSettings(
        @DurationUnit(ChronoUnit.SECONDS) Duration grace, S3 s3) {
    public static StorageSettings inFolder(Duration grace) {
        return new StorageSettings(grace, new S3("", "", "", "", false, "", ""));
    }

    /** Not in the constructor, since Spring would print the last value that it had bound. */
    public StorageSettings checked() {
        require(!grace.isNegative() && grace.toDays() <= 3650, "paddock.storage.grace must be from 0 to 3650d");
        require(
                s3.isUsed() || (s3.endpoint + s3.prefix + s3.accessKey).isBlank(),
                "paddock.storage.s3.bucket must be set if the other settings of S3 are");
        require(s3.bucket.matches("[\\w.-]*"), "paddock.storage.s3.bucket must be a bucket's name, and not a URL");
        require(
                s3.endpoint.isBlank() || isPlainAddress(s3.endpoint),
                "paddock.storage.s3.endpoint must be empty, or a URL such as https://s3.example.com");
        require(
                s3.accessKey.isBlank() == s3.secretKey.isBlank(),
                "paddock.storage.s3.access-key and paddock.storage.s3.secret-key must be set together");
        return this;
    }

    private static boolean isPlainAddress(String text) {
        try {
            return text.matches("https?://[^@?#]+") && URI.create(text).getHost() != null;
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new PaddockException(ErrorCode.BAD_SETTINGS, rule + ".", "config/application.yml explains it.");
        }
    }

    /** With no bucket, the files are in the data folder. */
    public record S3(
            String bucket,
            String prefix,
            String endpoint,
            String region,
            boolean pathStyle,
            String accessKey,
            String secretKey) {
        @Override
        public String toString() {
            return "S3[bucket=%s, prefix=%s]".formatted(bucket, prefix);
        }

        boolean isUsed() {
            return !bucket.isBlank();
        }
    }
}
