package dev.paddock.cli;

import dev.paddock.api.ApiLimits;
import dev.paddock.api.RehearsedRest;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Rehearsal;
import dev.paddock.inference.Startup;
import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Traces;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServerSslBundle;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Configuration;

/** Ends a start with made-up requests. Nothing in it can fail a start. */
@Configuration(proxyBeanMethods = false)
final class RehearsalWiring implements ApplicationListener<WebServerInitializedEvent> {
    private static final Logger LOG = LoggerFactory.getLogger(RehearsalWiring.class);
    private static final Duration TIME_FOR_MODELS = Duration.ofMillis(700);

    private final CompletableFuture<Integer> port = new CompletableFuture<>();

    RehearsalWiring(
            Startup startup,
            ModelRegistry registry,
            InferenceService inference,
            ApiLimits limits,
            ServerProperties server,
            SslBundles bundles) {
        startup.endWith("paddock-rehearsal", () -> {
            attempt(() -> probe(server, bundles));
            attempt(() -> rehearse(registry, inference, limits));
        });
    }

    @Override
    public void onApplicationEvent(WebServerInitializedEvent listening) {
        if (listening.getApplicationContext().getServerNamespace() == null) {
            port.complete(listening.getWebServer().getPort());
        }
    }

    private void probe(ServerProperties server, SslBundles bundles) throws IOException, GeneralSecurityException {
        KeyStore ownKeys = Ssl.isEnabled(server.getSsl())
                ? WebServerSslBundle.get(server.getSsl(), bundles).getStores().getKeyStore()
                : null;
        if (server.getAddress() != null && server.getPort() != null && server.getPort() >= 0) {
            SelfProbe.send(server.getAddress(), port.join(), ownKeys);
        }
    }

    private static void rehearse(ModelRegistry registry, InferenceService inference, ApiLimits limits)
            throws IOException {
        PrometheusMeterRegistry unread = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try (Monitor monitor = new Monitor(unread, Traces.OFF, List::of, inference.scheduler())) {
            new Rehearsal(registry, inference, monitor).run(new RehearsedRest(limits), TIME_FOR_MODELS);
        } finally {
            unread.close();
        }
    }

    private static void attempt(Part part) {
        try {
            part.run();
        } catch (IOException | GeneralSecurityException | RuntimeException | VirtualMachineError failure) {
            LOG.debug("Part of the rehearsal was left out", failure);
        }
    }

    private interface Part {
        void run() throws IOException, GeneralSecurityException;
    }
}
