package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.api.grpc.GrpcServer;
import dev.paddock.api.proto.GRPCInferenceServiceGrpc;
import dev.paddock.api.proto.ServerLiveRequest;
import dev.paddock.inference.FakeLoader;
import io.grpc.ConnectivityState;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One server with TLS and client certificates, whose gRPC connections age quickly. */
class TlsTest {
    private static final String PASSWORD = "for-tests";
    private static final ServerLiveRequest LIVE = ServerLiveRequest.getDefaultInstance();

    @TempDir
    static Path folder;

    private static TestServer server;
    private static KeyManagerFactory identity;
    private static TrustManagerFactory trust;

    private final List<ManagedChannel> channels = new ArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        Path file = folder.resolve("tls.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process made = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString())
                .start();
        assertThat(made.waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        identity.init(store, PASSWORD.toCharArray());
        trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        Path certificate = Files.writeString(
                folder.resolve("tls.crt"),
                "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("mykey").getEncoded())));
        server = new TestServer(
                folder.resolve("data"),
                new FakeLoader(),
                "--paddock.models=",
                "--paddock.grpc.max-connection-age=5s",
                "--server.ssl.key-store=" + file,
                "--server.ssl.key-store-password=" + PASSWORD,
                "--server.ssl.trust-certificate=" + certificate,
                "--server.ssl.client-auth=need");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void hangUp() {
        channels.forEach(ManagedChannel::shutdownNow);
    }

    @Test
    void restNeedsTlsAndAClientCertificate() throws Exception {
        assertThat(restStatus(identity.getKeyManagers())).isEqualTo(200);
        assertThatThrownBy(() -> restStatus(null)).isInstanceOf(IOException.class);
        server.get("/v2/health/live").expect(400);
    }

    @Test
    void grpcNeedsTlsAndAClientCertificate() {
        assertThat(isLive(channel(true))).isTrue();
        assertThatThrownBy(() -> isLive(channel(false))).isInstanceOf(StatusRuntimeException.class);
        assertThatThrownBy(() -> isLive(server.grpc())).isInstanceOf(StatusRuntimeException.class);
    }

    @Test
    void anOldConnectionIsReplaced() {
        ManagedChannel channel = channel(true);
        assertThat(isLive(channel)).isTrue();

        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        channel.notifyWhenStateChanged(ConnectivityState.READY, () -> ended.complete(true));

        assertThat(ended).succeedsWithin(Duration.ofMinutes(2));
        assertThat(isLive(channel)).isTrue();
    }

    private static int restStatus(KeyManager @Nullable [] keys) throws Exception {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys, trust.getTrustManagers(), null);
        URI live = URI.create(server.url().replace("http:", "https:") + "/v2/health/live");
        return HttpClient.newBuilder()
                .sslContext(tls)
                .build()
                .send(HttpRequest.newBuilder(live).build(), BodyHandlers.discarding())
                .statusCode();
    }

    private ManagedChannel channel(boolean withCertificate) {
        var credentials = TlsChannelCredentials.newBuilder().trustManager(trust.getTrustManagers());
        if (withCertificate) {
            credentials.keyManager(identity.getKeyManagers());
        }
        int port = server.context().getBean(GrpcServer.class).port();
        ManagedChannel channel = Grpc.newChannelBuilderForAddress("127.0.0.1", port, credentials.build())
                .build();
        channels.add(channel);
        return channel;
    }

    private static boolean isLive(ManagedChannel channel) {
        return GRPCInferenceServiceGrpc.newBlockingStub(channel)
                .serverLive(LIVE)
                .getLive();
    }
}
