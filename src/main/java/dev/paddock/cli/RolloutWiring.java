package dev.paddock.cli;

import dev.paddock.api.RolloutConfiguration;
import dev.paddock.engine.Device;
import dev.paddock.engine.Engine;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.LoadLimits;
import dev.paddock.inference.ModelLoader;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Rollouts;
import dev.paddock.inference.Shadows;
import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Requests;
import dev.paddock.metrics.ServerMeters;
import dev.paddock.metrics.Traces;
import dev.paddock.repository.ModelRepository;
import dev.paddock.scheduler.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.unit.DataSize;

/** The registry, and what watches it. */
@Configuration(proxyBeanMethods = false)
@Import(RolloutConfiguration.class)
final class RolloutWiring {
    private static final Logger LOG = LoggerFactory.getLogger(RolloutWiring.class);

    /** The rest of a GPU's memory is for runs, and for loading the next version. */
    private static final double GPU_BUDGET = 0.7;

    @Bean
    Traces traces(ServerSettings settings) {
        Tracing tracing = settings.tracing();
        return tracing.endpoint().isBlank()
                ? Traces.OFF
                : Traces.sentTo(tracing.endpoint(), tracing.headers(), tracing.sample());
    }

    @Bean
    Requests requests(Traces traces) {
        return new Requests(traces);
    }

    @Bean(initMethod = "start")
    Monitor monitor(MeterRegistry meters, Traces traces, Engine engine, Scheduler scheduler) {
        return new Monitor(meters, traces, engine::devices, scheduler);
    }

    @Bean
    ModelRegistry registry(
            ModelRepository repository, ModelLoader loader, Monitor monitor, Engine engine, ServerSettings settings) {
        long asked = settings.unloading().budget().toBytes();
        Map<String, Long> budgets = new HashMap<>();
        for (Device device : engine.devices()) {
            if (device.name().equals("cpu")) {
                budgets.put("cpu", asked > 0 ? asked : device.memoryBytes() / 2);
            } else if (device.isAvailable()) {
                budgets.put(device.name(), (long) (GPU_BUDGET * (double) device.memoryBytes()));
                LOG.info("Using {}: {}, {} MiB", device.name(), device.description(), device.memoryBytes() >> 20);
            } else {
                LOG.info("Not using {}. {}", device.name(), device.problem());
            }
        }
        LoadLimits limits = new LoadLimits(
                device -> budgets.getOrDefault(device, Long.MAX_VALUE),
                settings.limits().timeout(),
                settings.limits().queueLength());
        return new ModelRegistry(repository, loader, monitor, limits);
    }

    @Bean
    Rollouts rollouts(ModelRegistry registry) {
        return new Rollouts(registry);
    }

    @Bean
    Shadows shadows(ModelRegistry registry, InferenceService inference) {
        Shadows shadows = new Shadows(registry, inference);
        inference.mirrorTo(shadows);
        return shadows;
    }

    @Bean
    ServerMeters serverMeters(Engine engine, Scheduler scheduler, ModelRegistry registry) {
        return new ServerMeters(engine::devices, scheduler, registry);
    }

    /** The {@code paddock.unloading.*} settings. */
    record Unloading(DataSize budget) {
        Unloading {
            if (budget.isNegative()) {
                throw new IllegalArgumentException("paddock.unloading.budget cannot be negative");
            }
        }
    }

    /** The {@code paddock.tracing.*} settings. */
    record Tracing(
            String endpoint, double sample, @DefaultValue Map<String, String> headers) {
        Tracing {
            if (!(sample >= 0 && sample <= 1)) {
                throw new IllegalArgumentException("paddock.tracing.sample must be from 0 to 1");
            }
            if (!endpoint.isBlank() && !isWebAddress(endpoint)) {
                throw new IllegalArgumentException(
                        "paddock.tracing.endpoint must be empty, or a URL such as http://localhost:4318/v1/traces");
            }
        }

        /** The headers may hold a secret. */
        @Override
        public String toString() {
            return "Tracing[sample=%s]".formatted(sample);
        }

        private static boolean isWebAddress(String text) {
            try {
                URI address = URI.create(text);
                return address.getHost() != null && text.matches("https?://.*");
            } catch (IllegalArgumentException malformed) {
                return false;
            }
        }
    }
}
