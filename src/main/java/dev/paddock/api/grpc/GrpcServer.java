package dev.paddock.api.grpc;

import dev.paddock.api.ApiLimits;
import dev.paddock.api.ProtocolRepository;
import dev.paddock.api.ProtocolService;
import dev.paddock.api.proto.GRPCInferenceServiceGrpc;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.metrics.Requests;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Listens for gRPC: the protocol, the standard health service, and reflection. */
public final class GrpcServer implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(GrpcServer.class);

    /** Time for replies to leave once the calls are over. Health watchers never hang up, and are then cut off. */
    private static final int FAREWELL_MILLIS = 500;

    private static final int SHORTEST_PING_SECONDS = 5;

    private final InetSocketAddress address;
    private final ProtocolService protocol;
    private final ExecutorService executor = Executors.newCachedThreadPool(daemons());
    private final HealthStatusManager health = new HealthStatusManager();
    private final GrpcService service;
    private final Calls calls;
    private final Server server;
    private volatile boolean running;

    public GrpcServer(
            InetSocketAddress address,
            ProtocolService protocol,
            ProtocolRepository repository,
            Requests requests,
            ApiLimits limits,
            List<GrpcOptions> options) {
        this.address = address;
        this.protocol = protocol;
        this.service = new GrpcService(protocol, repository, executor);
        this.calls = new Calls(requests);
        // A waiting call holds a thread, as over REST. The queues bound how many do.
        NettyServerBuilder builder = NettyServerBuilder.forAddress(address)
                .executor(executor)
                .maxInboundMessageSize(Math.toIntExact(limits.requestBytes()))
                .addStreamTracerFactory(new ArrivingMessages(protocol::reserve))
                .permitKeepAliveTime(SHORTEST_PING_SECONDS, TimeUnit.SECONDS)
                .permitKeepAliveWithoutCalls(true)
                .addService(UnreadableMessages.refusedBy(ServerInterceptors.intercept(service, calls)))
                .addService(health.getHealthService())
                .addService(ProtoReflectionServiceV1.newInstance())
                .addService(olderReflection());
        CallCompression.addTo(builder);
        options.forEach(option -> option.apply(builder));
        this.server = builder.build();
    }

    @SuppressWarnings("deprecation") // Python's client knows only this one.
    private static BindableService olderReflection() {
        return io.grpc.protobuf.services.ProtoReflectionService.newInstance();
    }

    private static ThreadFactory daemons() {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("paddock-grpc-");
        threads.setDaemon(true);
        return threads;
    }

    public int port() {
        return server.getPort();
    }

    public List<ServerServiceDefinition> services() {
        return server.getServices();
    }

    @Override
    public void start() {
        setHealth(ServingStatus.NOT_SERVING);
        try {
            server.start();
        } catch (IOException failure) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "gRPC cannot listen on port %s of %s: %s."
                            .formatted(
                                    address.getPort(),
                                    address.getHostString(),
                                    NestedExceptionUtils.getMostSpecificCause(failure)
                                            .getMessage()),
                    "Stop what uses that port, or choose another with --paddock.grpc.port=N. 0 takes a free one.",
                    failure);
        }
        running = true;
        executor.execute(() -> {
            try {
                protocol.awaitReady();
                setHealth(ServingStatus.SERVING);
            } catch (CompletionException failedStart) {
                LOG.debug("gRPC stays unready, as the start has failed", failedStart);
            }
        });
        LOG.info("gRPC listens on port {}", port());
    }

    private void setHealth(ServingStatus status) {
        health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
        health.setStatus(GRPCInferenceServiceGrpc.SERVICE_NAME, status);
    }

    /** Takes no new calls, and lets those under way finish. Spring bounds the wait. */
    @Override
    public void stop(Runnable stopped) {
        executor.execute(() -> {
            stop();
            stopped.run();
        });
    }

    @Override
    public void stop() {
        running = false;
        health.enterTerminalState();
        server.shutdown();
        service.drainStreams();
        try {
            do {
                calls.awaitNone();
            } while (!server.awaitTermination(FAREWELL_MILLIS, TimeUnit.MILLISECONDS) && calls.any());
            server.shutdownNow().awaitTermination();
        } catch (InterruptedException interrupted) {
            server.shutdownNow();
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** REST drains at the same time. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE;
    }
}
