package dev.paddock.api.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.AuditRepository;
import dev.paddock.repository.DataFolder;
import dev.paddock.repository.KeyRepository;
import dev.paddock.repository.ModelRepository;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateTest {
    private static final String ADMIN_KEY = "a-first-key-from-a-secret";
    private static final Caller MAKER = Caller.anonymous(Role.ADMIN);

    @TempDir
    Path folder;

    private DataFolder data;
    private ModelRepository repository;

    @BeforeEach
    void open() {
        data = DataFolder.open(folder);
        repository = ModelRepository.open(data);
    }

    @AfterEach
    void close() throws Exception {
        repository.close();
        data.close();
    }

    @Test
    void anotherAddressNeedsKeysOrTheOptOut() {
        assertThat(gate(settings("", false), true).identify(null).role()).isEqualTo(Role.ADMIN);
        assertThat(gate(settings("", true), false).identify("Bearer any").role())
                .isEqualTo(Role.ADMIN);
        assertThat(gate(settings(ADMIN_KEY, false), true).identify(null).role()).isEqualTo(Role.NONE);
        assertThat(gate(settings(ADMIN_KEY + "\n", false), false)
                        .identify("bearer " + ADMIN_KEY)
                        .role())
                .isEqualTo(Role.ADMIN);
        refusal(ErrorCode.BAD_SETTINGS, () -> gate(settings("", false), false));
        refusal(ErrorCode.BAD_SETTINGS, () -> gate(settings(ADMIN_KEY, true), false));
        assertThat(refusal(ErrorCode.BAD_SETTINGS, () -> gate(settings("hunter2", false), false)))
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void neitherTheFirstKeyNorTheLastLocksEveryoneOut() {
        Keys keys = keys(settings("", false));
        Gate gate = new Gate(settings("", false), keys, true);
        refusal(ErrorCode.BAD_REQUEST, () -> keys.create("app", Role.INFER, null, MAKER));
        assertThat(gate.mode()).isEqualTo(Gate.Mode.LOCAL);

        Keys.Created first = keys.create("first", Role.ADMIN, null, MAKER);
        assertThat(gate.mode()).isEqualTo(Gate.Mode.KEYS);
        refusal(ErrorCode.IN_USE, () -> keys.revoke(first.key().id()));

        keys.create("second", Role.ADMIN, null, MAKER);
        keys.revoke(first.key().id());
        refusal(ErrorCode.UNAUTHENTICATED, () -> gate.identify("Bearer " + first.secret()));
    }

    @Test
    void revokingEveryKeyNeverOpensTheServer() {
        Keys keys = keys(settings(ADMIN_KEY, false));
        keys.revoke(keys.create("only", Role.ADMIN, null, MAKER).key().id());

        refusal(ErrorCode.BAD_SETTINGS, () -> gate(settings("", false), false));
        refusal(ErrorCode.BAD_SETTINGS, () -> gate(settings("", false), true));
    }

    @Test
    void anotherServersKeyWorksAtOnceAndWithoutTheDatabase() {
        AtomicReference<Keys> ours = new AtomicReference<>();
        ours.set(new Keys(
                new KeyRepository(repository),
                settings(ADMIN_KEY, false),
                () -> ours.get().reload()));
        String secret = keys(settings(ADMIN_KEY, false))
                .create("app", Role.INFER, 7, MAKER)
                .secret();

        assertThat(ours.get().find(secret).requestsPerSecond()).isEqualTo(7);
        assertThat(new KeyRepository(repository).all().toString()).doesNotContain(secret.substring(17));
        repository.close();
        assertThat(ours.get().find(secret).role()).isEqualTo(Role.INFER);
    }

    @Test
    void aRateAllowsASecondsWorthAndThenRefills() {
        AtomicLong nanos = new AtomicLong();
        Rates rates = new Rates(nanos::get);
        Caller caller = new Caller("a", Role.INFER, 4);
        IntStream.range(0, 4).forEach(request -> rates.count(caller));
        refusal(ErrorCode.OVERLOADED, () -> rates.count(caller));
        rates.count(new Caller("b", Role.INFER, 4));

        nanos.addAndGet(250_000_000);
        rates.count(caller);
        refusal(ErrorCode.OVERLOADED, () -> rates.count(caller));
    }

    @Test
    void hostsAndOriginsAreHeldToTheirLists() {
        Origins local = new Origins(settings("", false, "ours.test", "*.pods.test"), true);
        for (String host : List.of("localhost:1", "127.0.0.1", "[::1]:80", "OURS.test.:1", "a.pods.test")) {
            local.check(host, "http://" + host, true);
        }
        local.check("ours.test:443", "https://ours.test", true);
        for (String host : List.of("other.test", "localhost.other.test", "127.0.0.1.other.test", "xpods.test")) {
            refusal(ErrorCode.FORBIDDEN, () -> local.check(host, "http://" + host, false));
        }
        for (String origin : List.of("null", "", "http://localhost:2", "http://localhost:1.other.test")) {
            refusal(ErrorCode.FORBIDDEN, () -> local.check("localhost:1", origin, true));
        }

        Origins open = new Origins(settings("", true), false);
        open.check("probe.test", null, false);
        refusal(ErrorCode.FORBIDDEN, () -> open.check("other.test", null, true));
        new Origins(settings("", true, "*"), false).check("other.test", null, true);
        new Origins(settings(ADMIN_KEY, false), false).check("other.test", null, true);
        refusal(ErrorCode.BAD_SETTINGS, () -> new Origins(settings("", true, "ours.test:80"), false));
    }

    @Test
    void oldAuditEntriesAreDropped() {
        AuditRepository log = new AuditRepository(repository);
        for (int day : new int[] {0, 2, 3}) {
            Instant time = Instant.EPOCH.plus(Duration.ofDays(day));
            log.add(new AuditRepository.Entry(time, "a", "b", "c", "", 200, ""), Duration.ofDays(2));
        }

        assertThat(log.before(Long.MAX_VALUE, 10))
                .extracting(AuditRepository.Numbered::id)
                .containsExactly(3L, 2L);
        assertThat(log.before(3, 10)).hasSize(1);
    }

    static Throwable refusal(ErrorCode code, ThrowingCallable call) {
        Throwable thrown = catchThrowable(call);
        assertThat(thrown)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        error -> assertThat(error.code()).isEqualTo(code));
        return thrown;
    }

    private Gate gate(AccessSettings settings, boolean loopback) {
        return new Gate(settings, keys(settings), loopback);
    }

    private Keys keys(AccessSettings settings) {
        return new Keys(new KeyRepository(repository), settings, () -> {});
    }

    private static AccessSettings settings(String adminKey, boolean open, String... hosts) {
        var noOidc = new AccessSettings.Oidc("", "", "roles", "");
        return new AccessSettings(adminKey, open, List.of(hosts), List.of(), 0, Duration.ofDays(1), noOidc);
    }
}
