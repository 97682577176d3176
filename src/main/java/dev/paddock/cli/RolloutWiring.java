package dev.paddock.cli;

import dev.paddock.inference.ModelLoader;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.metrics.SchedulerMeters;
import dev.paddock.metrics.VersionMeters;
import dev.paddock.repository.ModelRepository;
import dev.paddock.scheduler.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.util.Map;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.unit.DataSize;

/** The registry, and what watches it. */
@Configuration(proxyBeanMethods = false)
final class RolloutWiring {
    @Bean
    ModelRegistry registry(ModelRepository repository, ModelLoader loader, MeterRegistry meters) {
        return new ModelRegistry(repository, loader, (version, loaded) -> new VersionMeters(meters, version, loaded));
    }

    @Bean
    SchedulerMeters schedulerMeters(Scheduler scheduler) {
        return new SchedulerMeters(scheduler.device("cpu"));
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
    record Tracing(String endpoint, double sample, @DefaultValue Map<String, String> headers) {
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
