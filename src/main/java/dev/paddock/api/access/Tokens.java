package dev.paddock.api.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.jose.jws.SignatureAlgorithm;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtClaimNames;
import org.springframework.security.oauth2.jwt.JwtClaimValidator;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.JwtValidationException;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;

/** Verifies OIDC bearer tokens. A token's signature is checked once, and the result is kept for its later requests. */
final class Tokens {
    /** Bounds how long a token outlives its issuer's withdrawal of a signing key. */
    private static final Duration RECHECK = Duration.ofMinutes(1);

    private static final Duration CLOCK_SKEW = Duration.ofSeconds(60);

    private final AccessSettings settings;
    private final Clock clock;
    private final NimbusJwtDecoder decoder;
    private final Cache<String, Verified> verified =
            Caffeine.newBuilder().maximumSize(10_000).build();

    Tokens(AccessSettings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        AccessSettings.Oidc oidc = settings.oidc();
        JwtTimestampValidator times = new JwtTimestampValidator(CLOCK_SKEW);
        times.setClock(clock);
        // These are the public-key algorithms alone, so neither 'none' nor a shared secret can pass.
        this.decoder = NimbusJwtDecoder.withJwkSource(new Issuer(oidc.issuer()))
                .jwsAlgorithms(algorithms -> algorithms.addAll(List.of(SignatureAlgorithm.values())))
                .build();
        decoder.setJwtValidator(new DelegatingOAuth2TokenValidator<>(
                times,
                new JwtIssuerValidator(oidc.issuer()),
                new JwtAudienceValidator(oidc.audience()),
                new JwtClaimValidator<Object>(JwtClaimNames.EXP, Objects::nonNull),
                new JwtClaimValidator<Object>(JwtClaimNames.SUB, Objects::nonNull)));
    }

    Caller callerOf(String token) {
        String hash = Secrets.hash(token);
        Verified known = verified.getIfPresent(hash);
        if (known == null || !clock.instant().isBefore(known.until())) {
            known = verify(token);
            verified.put(hash, known);
        }
        return known.caller();
    }

    private Verified verify(String token) {
        Jwt jwt;
        try {
            jwt = decoder.decode(token);
        } catch (JwtValidationException invalid) {
            // The validators' words name a claim, and quote nothing secret. Those of the parser might.
            throw refusal(invalid.getErrors().iterator().next().getDescription());
        } catch (JwtException unverified) {
            if (unverified.getCause() instanceof Issuer.Unreachable) {
                throw new PaddockException(
                        ErrorCode.UNAVAILABLE,
                        "The token cannot be checked, since its issuer's keys cannot be fetched.",
                        "Try again later, or use an API key. The server's log has the cause.");
            }
            throw refusal("it is not a JWT that the issuer has signed");
        }
        Instant expiry = Objects.requireNonNull(jwt.getExpiresAt()).plus(CLOCK_SKEW);
        Instant recheck = clock.instant().plus(RECHECK);
        return new Verified(
                new Caller("oidc:" + Printable.line(jwt.getSubject()), roleOf(jwt), settings.requestsPerSecond()),
                expiry.isBefore(recheck) ? expiry : recheck);
    }

    /** The highest role in the claim, which is a list, or words with spaces between as in {@code scope}. */
    private Role roleOf(Jwt jwt) {
        Object claim = claimAt(jwt.getClaims(), settings.oidc().rolesClaim());
        Collection<?> words = claim instanceof Collection<?> list
                ? list
                : claim instanceof String text ? List.of(text.split(" ", -1)) : List.of();
        return Arrays.stream(Role.values())
                .filter(role -> words.contains(settings.oidc().rolePrefix() + role.word()))
                .max(Comparator.naturalOrder())
                .orElse(Role.NONE);
    }

    /** A dot leads into an object, unless a claim has it in its own name, as one that is a URL does. */
    private static @Nullable Object claimAt(Map<?, ?> claims, String path) {
        if (claims.containsKey(path)) {
            return claims.get(path);
        }
        for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
            if (claims.get(path.substring(0, dot)) instanceof Map<?, ?> inner) {
                return claimAt(inner, path.substring(dot + 1));
            }
        }
        return null;
    }

    private static PaddockException refusal(@Nullable String reason) {
        return new PaddockException(
                ErrorCode.UNAUTHENTICATED,
                "The token is not valid: %s.".formatted(reason),
                "Get a new access token for this server's audience from its issuer.");
    }

    private record Verified(Caller caller, Instant until) {}
}
