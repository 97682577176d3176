package dev.paddock.api.access;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.KeyRepository;
import dev.paddock.repository.StoredKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The API keys. Requests read only a copy in memory, so keys work while the database is down. */
public final class Keys {
    private static final int ID_BYTES = 6;
    private static final int SECRET_BYTES = 24;

    private final KeyRepository repository;
    private final AccessSettings settings;
    private final Runnable catchUp;
    private volatile Known known;

    /** {@code catchUp} waits until {@link #reload} has been called for what other servers have changed. */
    public Keys(KeyRepository repository, AccessSettings settings, Runnable catchUp) {
        this.repository = repository;
        this.settings = settings;
        this.catchUp = catchUp;
        this.known = index(repository.all(), settings);
    }

    public synchronized void reload() {
        known = index(repository.all(), settings);
    }

    /** Oldest first, with the revoked ones. */
    public List<StoredKey> all() {
        return known.all();
    }

    public synchronized Created create(String name, Role role, @Nullable Integer requestsPerSecond, Caller maker) {
        String id = Secrets.randomHex(ID_BYTES);
        String secret = Secrets.PREFIX + id + "_" + Secrets.randomHex(SECRET_BYTES);
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        StoredKey key =
                new StoredKey(id, name, role.word(), Secrets.hash(secret), requestsPerSecond, now, maker.name(), null);
        known = index(repository.add(key, before -> requireAnAdmin(role, before)), settings);
        return new Created(key, secret);
    }

    public synchronized void revoke(String id) {
        known = index(repository.revoke(id, before -> requireRevocable(id, before)), settings);
    }

    /** Null if there is no such key. */
    @Nullable
    Caller find(String secret) {
        String hash = Secrets.hash(secret);
        Caller caller = known.callers().get(hash);
        if (caller == null && secret.startsWith(Secrets.PREFIX)) {
            // Another replica may have made it just now.
            catchUp.run();
            return known.callers().get(hash);
        }
        return caller;
    }

    boolean hasAdmin() {
        return hasOtherWayIn() || all().stream().anyMatch(Keys::isLiveAdmin);
    }

    private boolean hasOtherWayIn() {
        return settings.open() || settings.namesAnAdmin();
    }

    private void requireAnAdmin(Role role, List<StoredKey> before) {
        if (role != Role.ADMIN && before.isEmpty() && !hasOtherWayIn()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The first key closes the server to requests without one, so it must be an admin's.",
                    "Make a key with the role 'admin' first, and the others with that.");
        }
    }

    private void requireRevocable(String id, List<StoredKey> keys) {
        // The id is not quoted, as it may be a secret that was sent in its place.
        StoredKey key = keys.stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new PaddockException(
                        ErrorCode.NOT_FOUND, "There is no key with that id.", "List the keys with GET /api/keys."));
        if (isLiveAdmin(key)
                && !hasOtherWayIn()
                && keys.stream().filter(Keys::isLiveAdmin).count() == 1) {
            throw new PaddockException(
                    ErrorCode.IN_USE,
                    "'%s' is the last admin key, and no one could make another.".formatted(key.name()),
                    "Make its successor first. To do without keys, start with --paddock.access.open=true.");
        }
    }

    private static boolean isLiveAdmin(StoredKey key) {
        return key.isLive() && Role.of(key.role()) == Role.ADMIN;
    }

    private static Known index(List<StoredKey> keys, AccessSettings settings) {
        Map<String, Caller> callers = new HashMap<>();
        for (StoredKey key : keys) {
            if (key.isLive()) {
                int rate = Objects.requireNonNullElse(key.requestsPerSecond(), settings.requestsPerSecond());
                callers.put(
                        key.secretSha256(),
                        new Caller("key:" + key.id() + ":" + key.name(), Role.of(key.role()), rate));
            }
        }
        if (!settings.adminKey().isEmpty()) {
            callers.put(
                    Secrets.hash(settings.adminKey()),
                    new Caller("admin-key", Role.ADMIN, settings.requestsPerSecond()));
        }
        return new Known(List.copyOf(keys), callers);
    }

    /** The callers are by hash, so the time of a lookup says nothing of a secret. */
    private record Known(List<StoredKey> all, Map<String, Caller> callers) {}

    public record Created(StoredKey key, String secret) {
        /** Without the secret. */
        @Override
        public String toString() {
            return key.id();
        }
    }
}
