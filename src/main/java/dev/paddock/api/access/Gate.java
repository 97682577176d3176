package dev.paddock.api.access;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.StoredKey;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who a request is from and whether it may pass, for both transports. */
public final class Gate {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);
    private static final String SCHEME = "Bearer ";
    private static final Caller ANYONE = Caller.anonymous(Role.ADMIN);
    private static final Caller NO_ONE = Caller.anonymous(Role.NONE);

    private final AccessSettings settings;
    private final Keys keys;
    private final boolean loopback;
    private final Origins origins;
    private final Rates rates = new Rates(System::nanoTime);

    /** Null without OIDC, whose classes are then never loaded. */
    private final @Nullable Tokens tokens;

    /** Refuses settings that would leave the server open by accident, or closed to everyone. */
    public Gate(AccessSettings settings, Keys keys, boolean loopback) {
        settings.check();
        this.settings = settings;
        this.keys = keys;
        this.loopback = loopback;
        this.origins = new Origins(settings, loopback);
        this.tokens = settings.oidc().isOn() ? new Tokens(settings, Clock.systemUTC()) : null;
        if (mode() == Mode.KEYS && !keys.hasAdmin()) {
            if (keys.all().stream().noneMatch(StoredKey::isLive)) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        loopback
                                ? "Every API key has been revoked, so no one could use this server."
                                : "server.address is not loopback, so the server needs keys, and it has none.",
                        "Give a first key in PADDOCK_ACCESS_ADMINKEY, set paddock.access.oidc.issuer, or let in"
                                + " whoever can reach it with --paddock.access.open=true.");
            }
            LOG.warn("There is no admin key, so keys cannot be made or revoked. Give one in PADDOCK_ACCESS_ADMINKEY.");
        }
        if (settings.open()) {
            LOG.info("paddock.access.open is true: whoever can reach this server may change anything");
        }
    }

    public Mode mode() {
        if (settings.open()) {
            return Mode.OPEN;
        }
        return loopback && !settings.namesAnAdmin() && keys.all().isEmpty() ? Mode.LOCAL : Mode.KEYS;
    }

    public boolean takesTokens() {
        return tokens != null;
    }

    public Origins origins() {
        return origins;
    }

    /** Refuses a wrong credential, but not a missing one. Where none is needed, a wrong one is ignored. */
    public Caller identify(@Nullable String authorization) {
        if (authorization == null) {
            return mode() == Mode.KEYS ? NO_ONE : ANYONE;
        }
        boolean bearer = authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
        String secret = bearer ? authorization.substring(SCHEME.length()).strip() : "";
        Caller known = bearer ? keys.find(secret) : null;
        if (mode() != Mode.KEYS) {
            // It could send no key and do anything, so its key serves only to name it.
            return known == null ? ANYONE : new Caller(known.name(), Role.ADMIN, known.requestsPerSecond());
        }
        if (known != null) {
            return known;
        }
        if (!bearer) {
            throw unauthenticated("The Authorization header is not 'Bearer' and a key.");
        }
        if (tokens != null && secret.indexOf('.') > 0) {
            return tokens.callerOf(secret);
        }
        throw unauthenticated("The API key is unknown, or has been revoked.");
    }

    /** Counts one request, or refuses it. */
    public void admit(Caller caller, Role needed) {
        if (!caller.role().includes(needed)) {
            throw caller.equals(NO_ONE)
                    ? unauthenticated("This server needs an API key%s.".formatted(takesTokens() ? " or a token" : ""))
                    : new PaddockException(
                            ErrorCode.FORBIDDEN,
                            "This needs the role '%s', and the caller has %s."
                                    .formatted(
                                            needed.word(),
                                            caller.role() == Role.NONE
                                                    ? "none"
                                                    : "'" + caller.role().word() + "'"),
                            needed == Role.ADMIN
                                    ? "Check the method and the path, since an unknown route needs that role too."
                                    : "Ask an admin for that role.");
        }
        rates.count(caller);
    }

    private static PaddockException unauthenticated(String detail) {
        return new PaddockException(
                ErrorCode.UNAUTHENTICATED,
                detail,
                "Send a valid one as 'Authorization: Bearer KEY'. Commands read it from PADDOCK_API_KEY.");
    }

    public enum Mode {
        /** On loopback, until the first key is made. */
        LOCAL,
        OPEN,
        KEYS
    }
}
