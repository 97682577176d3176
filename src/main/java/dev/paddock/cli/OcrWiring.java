package dev.paddock.cli;

import dev.paddock.api.PaddleXController;
import dev.paddock.api.PipelinesController;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Pipelines;
import dev.paddock.repository.ModelRepository;
import dev.paddock.repository.PipelineRepository;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Pipelines, and PaddleX's routes. */
@Configuration(proxyBeanMethods = false)
@Import({PipelinesController.class, PaddleXController.class})
final class OcrWiring {
    @Bean
    Pipelines pipelines(ModelRepository repository, ModelRegistry registry, InferenceService inference) {
        return new Pipelines(new PipelineRepository(repository), registry, inference);
    }

    @Bean
    PaddleXController.Bindings paddleXBindings(ServerSettings settings) {
        return settings.paddlex();
    }
}
