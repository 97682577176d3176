package dev.paddock.api.access;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.ResourceRetriever;
import dev.paddock.inference.Printable;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An OIDC issuer's public keys. They are first fetched for a token, so the start never waits for the issuer. Whatever
 * tokens arrive, the issuer is asked only now and then, and its last keys serve while it is down.
 */
final class Issuer implements JWKSource<SecurityContext> {
    private static final Logger LOG = LoggerFactory.getLogger(Issuer.class);
    private static final int TIMEOUT_MILLIS = 5_000;
    private static final int MOST_BYTES = 1 << 20;
    private static final Duration PAUSE = Duration.ofSeconds(5);
    private static final Duration LONGEST_OUTAGE = Duration.ofDays(1);

    private final String address;
    private final ResourceRetriever http = new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MOST_BYTES);
    private @Nullable JWKSource<SecurityContext> keys;
    private long nextAttempt = System.nanoTime();

    Issuer(String address) {
        this.address = address;
    }

    @Override
    public List<JWK> get(JWKSelector selector, @Nullable SecurityContext context) throws KeySourceException {
        JWKSource<SecurityContext> source = keys();
        try {
            return source.get(selector, context);
        } catch (RateLimitReachedException justAsked) {
            return List.of();
        } catch (KeySourceException failure) {
            throw reported(failure);
        }
    }

    private synchronized JWKSource<SecurityContext> keys() throws Unreachable {
        if (keys == null) {
            if (System.nanoTime() - nextAttempt < 0) {
                throw new Unreachable();
            }
            try {
                keys = discover();
            } catch (IOException | ParseException | KeySourceException | IllegalArgumentException failure) {
                nextAttempt = System.nanoTime() + PAUSE.toNanos();
                throw reported(failure);
            }
        }
        return keys;
    }

    private JWKSource<SecurityContext> discover() throws IOException, ParseException, KeySourceException {
        URI document = URI.create(address.replaceFirst("/$", "") + "/.well-known/openid-configuration");
        Map<String, Object> facts =
                JSONObjectUtils.parse(http.retrieveResource(document.toURL()).getContent());
        if (!address.equals(facts.get("issuer"))) {
            throw new IOException("It calls itself '%s'. Set paddock.access.oidc.issuer to just that."
                    .formatted(facts.get("issuer")));
        }
        if (!(facts.get("jwks_uri") instanceof String where) || !AccessSettings.Oidc.isSafe(where)) {
            throw new IOException("It names no https address as its jwks_uri.");
        }
        JWKSource<SecurityContext> source = JWKSourceBuilder.create(
                        URI.create(where).toURL(), http)
                .refreshAheadCache(false)
                .rateLimited(PAUSE.toMillis())
                .outageTolerant(LONGEST_OUTAGE.toMillis())
                .build();
        source.get(new JWKSelector(new JWKMatcher.Builder().build()), null);
        return source;
    }

    private Unreachable reported(Exception failure) {
        LOG.warn("Cannot fetch the keys of the OIDC issuer {}: {}", address, Printable.line(failure));
        return new Unreachable();
    }

    static final class Unreachable extends KeySourceException {
        private static final long serialVersionUID = 1L;

        Unreachable() {
            super("The issuer's keys cannot be fetched.");
        }
    }
}
