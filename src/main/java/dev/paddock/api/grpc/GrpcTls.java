package dev.paddock.api.grpc;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import io.grpc.netty.GrpcSslContexts;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSessionContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServerSslBundle;
import org.springframework.util.StringUtils;

/** Gives gRPC the TLS that {@code server.ssl.*} gives REST. New connections follow a bundle that is reloaded. */
public final class GrpcTls extends SslContext {
    private volatile SslContext current;

    private GrpcTls(SslContext first) {
        this.current = first;
    }

    public static SslContext of(Ssl settings, SslBundles bundles) {
        GrpcTls tls = new GrpcTls(build(WebServerSslBundle.get(settings, bundles), settings));
        if (StringUtils.hasText(settings.getBundle())) {
            bundles.addBundleUpdateHandler(settings.getBundle(), renewed -> tls.current = build(renewed, settings));
        }
        return tls;
    }

    private static SslContext build(SslBundle bundle, Ssl settings) {
        SslContextBuilder builder = GrpcSslContexts.configure(
                        SslContextBuilder.forServer(bundle.getManagers().getKeyManagerFactory()), SslProvider.JDK)
                .trustManager(bundle.getManagers().getTrustManagerFactory())
                .clientAuth(Ssl.ClientAuth.map(
                        settings.getClientAuth(), ClientAuth.NONE, ClientAuth.OPTIONAL, ClientAuth.REQUIRE));
        String[] protocols = bundle.getOptions().getEnabledProtocols();
        if (protocols != null) {
            builder.protocols(protocols);
        }
        String[] ciphers = bundle.getOptions().getCiphers();
        if (ciphers != null) {
            builder.ciphers(List.of(ciphers), SupportedCipherSuiteFilter.INSTANCE);
        }
        try {
            return builder.build();
        } catch (SSLException failure) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "gRPC cannot use the settings under server.ssl: %s".formatted(failure.getMessage()),
                    "Check the certificate, its key, and any list of protocols or ciphers.",
                    failure);
        }
    }

    @Override
    public boolean isClient() {
        return false;
    }

    @Override
    public List<String> cipherSuites() {
        return current.cipherSuites();
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract, and gRPC asks for it.
    public io.netty.handler.ssl.ApplicationProtocolNegotiator applicationProtocolNegotiator() {
        return current.applicationProtocolNegotiator();
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator) {
        return current.newEngine(allocator);
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator, String peerHost, int peerPort) {
        return current.newEngine(allocator, peerHost, peerPort);
    }

    @Override
    public SSLSessionContext sessionContext() {
        return current.sessionContext();
    }
}
