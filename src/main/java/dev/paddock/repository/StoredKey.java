package dev.paddock.repository;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An API key, less its secret. The role is text, so that one which a later release adds can still be read. */
public record StoredKey(
        String id,
        String name,
        String role,
        String secretSha256,
        @Nullable Integer requestsPerSecond,
        Instant created,
        String createdBy,
        @Nullable Instant revoked) {
    public boolean isLive() {
        return revoked == null;
    }
}
