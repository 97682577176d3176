package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.proto.GRPCInferenceServiceGrpc;
import dev.paddock.api.proto.ModelStreamInferResponse;
import dev.paddock.api.proto.ServerLiveRequest;
import dev.paddock.inference.FakeLoader;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.Metadata;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One server whose gRPC connections take one call at a time, and may not stay idle for long. */
class GrpcConnectionsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @TempDir
    static Path folder;

    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(
                folder,
                new FakeLoader(),
                "--paddock.models=",
                "--paddock.grpc.max-connection-idle=3s",
                "--paddock.grpc.calls-per-connection=1");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void anIdleConnectionIsClosed() {
        assertThat(isLive()).isTrue();

        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        server.grpc().notifyWhenStateChanged(ConnectivityState.READY, () -> ended.complete(true));

        assertThat(ended).succeedsWithin(PATIENCE);
        assertThat(isLive()).isTrue();
    }

    @Test
    void aCallBeyondTheLimitWaitsForAnotherToEnd() {
        assertThat(isLive()).isTrue();
        var stream = server.grpc().newCall(GRPCInferenceServiceGrpc.getModelStreamInferMethod(), CallOptions.DEFAULT);
        CompletableFuture<Boolean> opened = new CompletableFuture<>();
        stream.start(
                new ClientCall.Listener<ModelStreamInferResponse>() {
                    @Override
                    public void onReady() {
                        opened.complete(true);
                    }
                },
                new Metadata());
        assertThat(opened).succeedsWithin(PATIENCE);

        CompletableFuture<Boolean> second = CompletableFuture.supplyAsync(GrpcConnectionsTest::isLive);

        assertThat(second).failsWithin(Duration.ofMillis(500)).withThrowableOfType(TimeoutException.class);
        stream.halfClose();
        assertThat(second).succeedsWithin(PATIENCE).isEqualTo(true);
    }

    private static boolean isLive() {
        return GRPCInferenceServiceGrpc.newBlockingStub(server.grpc())
                .serverLive(ServerLiveRequest.getDefaultInstance())
                .getLive();
    }
}
