package dev.paddock.cli;

import dev.paddock.api.ApiLimits;
import dev.paddock.api.ProtocolRepository;
import dev.paddock.api.ProtocolRoutes;
import dev.paddock.api.ProtocolService;
import dev.paddock.api.grpc.GrpcOptions;
import dev.paddock.api.grpc.GrpcServer;
import dev.paddock.metrics.Requests;
import java.net.InetSocketAddress;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The inference protocols. gRPC listens on the same address as REST. */
@Configuration(proxyBeanMethods = false)
@Import(ProtocolRoutes.class)
final class ProtocolWiring {
    @Bean
    GrpcServer grpcServer(
            ServerProperties rest,
            ServerSettings settings,
            ProtocolService protocol,
            ProtocolRepository repository,
            Requests requests,
            ApiLimits limits,
            ObjectProvider<GrpcOptions> options) {
        return new GrpcServer(
                new InetSocketAddress(rest.getAddress(), settings.grpc().port()),
                protocol,
                repository,
                requests,
                limits,
                options.orderedStream().toList());
    }
}
