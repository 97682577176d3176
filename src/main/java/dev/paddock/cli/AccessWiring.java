package dev.paddock.cli;

import dev.paddock.api.AccessRoutes;
import dev.paddock.api.access.Audit;
import dev.paddock.api.access.Gate;
import dev.paddock.api.access.Keys;
import dev.paddock.api.grpc.GrpcAccess;
import dev.paddock.api.grpc.GrpcOptions;
import dev.paddock.api.grpc.GrpcTls;
import dev.paddock.repository.AuditRepository;
import dev.paddock.repository.KeyRepository;
import dev.paddock.repository.ModelRepository;
import java.net.InetAddress;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Keys, roles, the audit log and TLS, for both transports. */
@Configuration(proxyBeanMethods = false)
@Import(AccessRoutes.class)
final class AccessWiring {
    @Bean
    Keys keys(ModelRepository repository, ServerSettings settings) {
        Keys keys = new Keys(new KeyRepository(repository), settings.access(), repository.changes()::catchUp);
        repository.changes().follow(keys::reload);
        return keys;
    }

    @Bean
    Gate gate(Keys keys, ServerSettings settings, ServerProperties server) {
        InetAddress address = server.getAddress();
        return new Gate(settings.access(), keys, address != null && address.isLoopbackAddress());
    }

    @Bean
    Audit audit(ModelRepository repository, ServerSettings settings) {
        return new Audit(new AuditRepository(repository), settings.access());
    }

    @Bean
    GrpcOptions grpcAccess(Gate gate, Audit audit, ServerSettings settings, ServerProperties rest, SslBundles bundles) {
        return server -> {
            settings.grpc().apply(server);
            server.intercept(new GrpcAccess(gate, audit));
            Ssl tls = rest.getSsl();
            if (tls != null && tls.isEnabled()) {
                server.sslContext(GrpcTls.of(tls, bundles));
            }
        };
    }
}
