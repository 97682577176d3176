package dev.paddock.cli;

import dev.paddock.api.PaddleXController;
import dev.paddock.api.access.AccessSettings;
import dev.paddock.api.grpc.GrpcSettings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.DatabaseSettings;
import dev.paddock.repository.StorageSettings;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The {@code paddock.*} settings. The jar's {@code application.yml} gives their defaults, and
 * {@code config/application.yml} explains them. Folders are text, since Spring would look for a {@code Path} on the
 * class path first.
 */
record ServerSettings(
        String data,
        String models,
        String modelName,
        DatabaseSettings database,
        StorageSettings storage,
        Cpu cpu,
        GrpcSettings grpc,
        AccessSettings access,
        LimitSettings limits,
        PredictWiring.Predict predict,
        PaddleXController.Bindings paddlex,
        RolloutWiring.Unloading unloading,
        RolloutWiring.Tracing tracing) {
    ServerSettings {
        require(!data.isBlank(), "paddock.data must name a folder");
    }

    /** A misspelt setting stops the start. */
    static ServerSettings bind(ConfigurableEnvironment environment) {
        Variables.screen(environment);
        BindHandler strict = new NoUnboundElementsBindHandler(
                BindHandler.DEFAULT,
                source -> !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource));
        try {
            return Binder.get(environment)
                    .bind("paddock", Bindable.of(ServerSettings.class), strict)
                    .get();
        } catch (BindException failure) {
            if (!(failure.getCause() instanceof UnboundConfigurationPropertiesException unknown)) {
                throw failure;
            }
            // Spring would print the value, which may be a password.
            var first = unknown.getUnboundProperties().iterator().next();
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "There is no setting %s.".formatted(first.getName()),
                    "config/application.yml lists them all.");
        }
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
}
