package dev.paddock.cli;

import dev.paddock.api.PredictController;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.Pipelines;
import dev.paddock.inference.Predictions;
import dev.paddock.task.document.Document;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Pictures and texts for one model. */
@Configuration(proxyBeanMethods = false)
@Import(PredictController.class)
final class PredictWiring {
    @Bean
    Document.Limits documentLimits(ServerSettings settings) {
        return new Document.Limits(
                settings.predict().maxPixels(), settings.predict().maxPages());
    }

    @Bean
    Predictions predictions(InferenceService inference, Pipelines pipelines, Document.Limits limits) {
        return new Predictions(inference, pipelines, limits);
    }

    /** The {@code paddock.predict.*} settings. */
    record Predict(long maxPixels, int maxPages) {
        /** Four samples of each pixel must fit in one array. */
        private static final long MOST_PIXELS = 500_000_000;

        Predict {
            if (maxPixels < 1 || maxPixels > MOST_PIXELS) {
                throw new IllegalArgumentException("paddock.predict.max-pixels must be from 1 to " + MOST_PIXELS);
            }
            if (maxPages < 1) {
                throw new IllegalArgumentException("paddock.predict.max-pages must be above 0");
            }
        }
    }
}
