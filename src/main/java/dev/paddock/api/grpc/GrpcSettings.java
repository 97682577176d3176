package dev.paddock.api.grpc;

import io.grpc.netty.NettyServerBuilder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/** The {@code paddock.grpc.*} settings. A time of 0 is never. */
public record GrpcSettings(
        int port,
        @DurationUnit(ChronoUnit.SECONDS) Duration maxConnectionAge,
        @DurationUnit(ChronoUnit.SECONDS) Duration maxConnectionIdle,
        int callsPerConnection,
        DataSize metadataSize)
        implements GrpcOptions {
    /** A client that has vanished is noticed within about this, and what it had sent is freed. */
    private static final int PING_SECONDS = 300;

    public GrpcSettings {
        require(port >= 0 && port <= 65535, "port must be from 0 to 65535");
        require(isUsable(maxConnectionAge), "max-connection-age must be 0, or from a second to a year");
        require(isUsable(maxConnectionIdle), "max-connection-idle must be 0, or from a second to a year");
        require(callsPerConnection > 0, "calls-per-connection must be above 0");
        require(
                metadataSize.toKilobytes() >= 1 && metadataSize.toKilobytes() <= 1024,
                "metadata-size must be from 1KB to 1MB");
    }

    /** A connection that is too old takes no new calls, but those under way are never cut off. */
    @Override
    public void apply(NettyServerBuilder server) {
        server.maxConcurrentCallsPerConnection(callsPerConnection)
                .maxInboundMetadataSize((int) metadataSize.toBytes())
                .keepAliveTime(PING_SECONDS, TimeUnit.SECONDS);
        if (!maxConnectionAge.isZero()) {
            server.maxConnectionAge(maxConnectionAge.toMillis(), TimeUnit.MILLISECONDS);
        }
        if (!maxConnectionIdle.isZero()) {
            server.maxConnectionIdle(maxConnectionIdle.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private static boolean isUsable(Duration time) {
        return time.isZero() || (time.toSeconds() >= 1 && time.toDays() <= 365);
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException("paddock.grpc." + rule);
        }
    }
}
