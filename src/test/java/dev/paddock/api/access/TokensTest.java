package dev.paddock.api.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.paddock.error.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TokensTest {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    private TestIssuer issuer;

    @BeforeEach
    void start() throws IOException {
        issuer = new TestIssuer();
    }

    @AfterEach
    void stop() {
        issuer.close();
    }

    @Test
    void theHighestRoleIsReadFromTheChosenClaim() {
        assertThat(roleOf("roles", "", "roles", List.of("infer", "manage", "other")))
                .isEqualTo(Role.MANAGE);
        assertThat(roleOf("scope", "paddock:", "scope", "admin paddock:infer")).isEqualTo(Role.INFER);
        assertThat(roleOf("realm.roles", "", "realm", Map.of("roles", List.of("admin"))))
                .isEqualTo(Role.ADMIN);
        assertThat(roleOf("https://a.test/r", "", "https://a.test/r", List.of("infer")))
                .isEqualTo(Role.INFER);
        assertThat(roleOf("roles", "", "groups", List.of("admin"))).isEqualTo(Role.NONE);
    }

    @Test
    void aTokenThatIsNotForUsNowIsRefusedWithoutBeingQuoted() throws JOSEException {
        Tokens tokens = tokens("roles", "");
        SignedJWT sharedSecret =
                new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), issuer.claims().build());
        sharedSecret.sign(new MACSigner(new byte[32]));

        for (String token : List.of(
                issuer.sign(issuer.claims().audience("other")),
                issuer.sign(issuer.claims().audience(List.of())),
                issuer.sign(issuer.claims().issuer(issuer.url() + "/other")),
                issuer.sign(issuer.claims().expirationTime(Date.from(now.get().minusSeconds(120)))),
                issuer.sign(issuer.claims().expirationTime(null)),
                issuer.sign(issuer.claims().notBeforeTime(Date.from(now.get().plusSeconds(600)))),
                issuer.sign(issuer.claims().subject(null)),
                TestIssuer.sign(issuer.claims(), TestIssuer.newKey()),
                new PlainJWT(issuer.claims().build()).serialize(),
                sharedSecret.serialize(),
                "not.a.token")) {
            assertThat(GateTest.refusal(ErrorCode.UNAUTHENTICATED, () -> tokens.callerOf(token)))
                    .hasMessageNotContaining(token)
                    .hasNoCause();
        }
    }

    @Test
    void aRememberedTokenStillExpires() {
        Tokens tokens = tokens("roles", "");
        String token =
                issuer.sign(issuer.claims().expirationTime(Date.from(now.get().minusSeconds(50))));
        assertThat(tokens.callerOf(token)).isSameAs(tokens.callerOf(token));

        now.set(now.get().plusSeconds(11));

        GateTest.refusal(ErrorCode.UNAUTHENTICATED, () -> tokens.callerOf(token));
    }

    @Test
    void theIssuerIsAskedLateAndItsNewKeysAreFollowed() {
        Tokens tokens = tokens("roles", "");
        assertThat(issuer.requests).hasValue(0);
        tokens.callerOf(issuer.sign(issuer.claims()));

        issuer.rotate();
        assertThat(tokens.callerOf(issuer.sign(issuer.claims())).name()).isEqualTo("oidc:ada");

        issuer.down = true;
        assertThat(tokens.callerOf(issuer.sign(issuer.claims().subject("bo"))).name())
                .isEqualTo("oidc:bo");
    }

    @Test
    void anIssuerThatIsDownIsNotTheCallersFault() {
        issuer.down = true;

        GateTest.refusal(ErrorCode.UNAVAILABLE, () -> tokens("roles", "").callerOf(issuer.sign(issuer.claims())));
    }

    private Role roleOf(String path, String prefix, String claim, Object value) {
        return tokens(path, prefix)
                .callerOf(issuer.sign(issuer.claims().claim(claim, value)))
                .role();
    }

    private Tokens tokens(String claim, String prefix) {
        var oidc = new AccessSettings.Oidc(issuer.url(), "paddock", claim, prefix);
        InstantSource time = now::get;
        return new Tokens(
                new AccessSettings("", false, List.of(), List.of(), 0, Duration.ofDays(1), oidc),
                time.withZone(ZoneOffset.UTC));
    }
}
