package dev.paddock.cli;

import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Pipelines;
import dev.paddock.inference.Upkeep;
import dev.paddock.repository.DataFolder;
import dev.paddock.repository.ModelRepository;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The repository, and what keeps this server in step with it. */
@Configuration(proxyBeanMethods = false)
final class StorageWiring {
    @Bean
    ModelRepository repository(DataFolder data, ServerSettings settings) {
        return ModelRepository.open(
                data, settings.database().checked(), settings.storage().checked());
    }

    @Bean
    Upkeep upkeep(ModelRepository repository, ModelRegistry registry, Pipelines pipelines) {
        repository.changes().follow(registry::reconcile);
        repository.changes().follow(pipelines::reconcile);
        return new Upkeep(repository, registry);
    }

    @Bean
    MeterBinder repositoryLag(ModelRepository repository) {
        return meters -> Gauge.builder(
                        "paddock.repository.lag",
                        () -> (double) repository.changes().lag().toMillis() / 1e3)
                .description("Time since this server last knew that it had every change")
                .baseUnit("seconds")
                .register(meters);
    }
}
