package dev.paddock.cli;

import dev.paddock.api.PaddleXController;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The {@code paddock.*} settings. The jar's {@code application.yml} gives their defaults, and
 * {@code config/application.yml} explains them. Folders are text, since Spring would look for a {@code Path} on the
 * class path first.
 */
record ServerSettings(
        String data,
        String models,
        String modelName,
        Cpu cpu,
        Grpc grpc,
        Limits limits,
        PredictWiring.Predict predict,
        PaddleXController.Bindings paddlex,
        RolloutWiring.Unloading unloading,
        RolloutWiring.Tracing tracing) {
    ServerSettings {
        require(!data.isBlank(), "paddock.data must name a folder");
    }

    /** A misspelt setting stops the start. Environment variables are exempt, as others share their prefix. */
    static ServerSettings bind(Binder binder) {
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return binder.bind("paddock", Bindable.of(ServerSettings.class), strict).get();
    }

    Path dataFolder() {
        return Path.of(data);
    }

    /** Blank means that nothing is imported, and not the working folder. */
    Optional<Path> modelsFolder() {
        return models.isBlank() ? Optional.empty() : Optional.of(Path.of(models));
    }

    Optional<String> onlyModel() {
        return modelName.isBlank() ? Optional.empty() : Optional.of(modelName);
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException(rule);
        }
    }

    record Cpu(int threads) {
        Cpu {
            require(threads >= 0, "paddock.cpu.threads cannot be negative");
        }

        int threadsToUse() {
            return threads == 0 ? Runtime.getRuntime().availableProcessors() : threads;
        }
    }

    record Grpc(int port) {
        Grpc {
            require(port >= 0 && port <= 65535, "paddock.grpc.port must be from 0 to 65535");
        }
    }

    record Limits(
            DataSize uploadSize,
            int uploadFiles,
            DataSize requestSize,
            int queueLength,
            DataSize queueSize,
            @DurationUnit(ChronoUnit.SECONDS) Duration timeout) {
        Limits {
            require(uploadSize.toBytes() > 0, "paddock.limits.upload-size must be above 0");
            require(uploadFiles > 0, "paddock.limits.upload-files must be above 0");
            require(
                    requestSize.toBytes() > 0 && requestSize.toMegabytes() < 2048,
                    "paddock.limits.request-size must be above 0 and below 2GB");
            require(queueLength > 0, "paddock.limits.queue-length must be above 0");
            require(queueSize.toBytes() > 0, "paddock.limits.queue-size must be above 0");
            require(
                    timeout.compareTo(Duration.ZERO) > 0 && timeout.toDays() < 365,
                    "paddock.limits.timeout must be above 0 and below a year");
        }
    }
}
