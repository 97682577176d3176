package dev.paddock.api.grpc;

import io.grpc.netty.NettyServerBuilder;

/**
 * The place for interceptors, TLS and connection settings. Every bean of this type is applied, in order, after
 * Paddock's own choices. An interceptor added here sees every call before the service does.
 */
@FunctionalInterface
public interface GrpcOptions {
    void apply(NettyServerBuilder server);
}
