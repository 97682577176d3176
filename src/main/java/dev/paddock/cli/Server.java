package dev.paddock.cli;

import dev.paddock.api.ApiConfiguration;
import dev.paddock.api.ApiLimits;
import dev.paddock.api.ClientPace;
import dev.paddock.engine.Engine;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.InspectionService;
import dev.paddock.inference.ModelLoader;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Startup;
import dev.paddock.inference.Trials;
import dev.paddock.repository.DataFolder;
import dev.paddock.repository.ModelRepository;
import dev.paddock.scheduler.QueueLimits;
import dev.paddock.scheduler.Scheduler;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** Puts the server together. Nothing is found by scanning: every part is named here or in an import. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({
    ApiConfiguration.class,
    AccessWiring.class,
    StorageWiring.class,
    RolloutWiring.class,
    PredictWiring.class,
    OcrWiring.class,
    ProtocolWiring.class
})
public final class Server {
    Server() {}

    public static SpringApplication application() {
        SpringApplication application = new SpringApplication(Server.class);
        application.addInitializers(new EarlyStart());
        return application;
    }

    @Bean
    ModelLoader loader(Engine engine) {
        return engine::load;
    }

    @Bean
    Startup startup(ModelRegistry registry, ServerSettings settings, EngineWarmUp warmUp) {
        return new Startup(registry, settings.modelsFolder(), settings.onlyModel(), warmUp.done());
    }

    @Bean
    Scheduler scheduler(Engine engine, ServerSettings settings) {
        LimitSettings limits = settings.limits();
        QueueLimits queue =
                new QueueLimits(limits.queueLength(), limits.queueSize().toBytes());
        return Scheduler.start(engine.devices(), queue);
    }

    @Bean
    InferenceService inference(ModelRegistry registry, Scheduler scheduler, ServerSettings settings) {
        return new InferenceService(registry, scheduler, settings.limits().timeout());
    }

    @Bean
    Trials trials(ModelRegistry registry, InferenceService inference) {
        return new Trials(registry, inference);
    }

    @Bean
    InspectionService inspection(
            ModelRegistry registry, ModelRepository repository, Engine engine, ServerSettings settings) {
        return new InspectionService(
                registry, repository, engine, settings.limits().timeout());
    }

    @Bean
    ApiLimits apiLimits(ServerSettings settings) {
        return settings.limits().ofApi();
    }

    @Bean
    ClientPace clientPace(ServerSettings settings) {
        return settings.limits().ofClients();
    }

    record EngineWarmUp(CompletableFuture<Void> done) {}

    /** Runs as soon as the settings are known, so that the JVM compiles the kernels while Spring starts. */
    private static final class EarlyStart implements ApplicationContextInitializer<GenericApplicationContext> {
        @Override
        public void initialize(GenericApplicationContext context) {
            ServerSettings settings = ServerSettings.bind(context.getEnvironment());
            Map<String, Object> derived =
                    Map.of("server.tomcat.threads.max", settings.limits().httpThreads());
            context.getEnvironment().getPropertySources().addLast(new MapPropertySource("derived", derived));
            DataFolder data = DataFolder.open(settings.dataFolder());
            Engine.Builder builder = Engine.builder();
            settings.limits().ofEngine().forEach(builder::limit);
            Engine engine = builder.threads(settings.cpu().threadsToUse())
                    .scratchFolder(data.scratch())
                    .build();
            EngineWarmUp warmUp = new EngineWarmUp(Startup.inBackground("paddock-warm-up", engine::warmUp));
            context.registerBean(ServerSettings.class, () -> settings);
            context.registerBean(DataFolder.class, () -> data);
            context.registerBean(Engine.class, () -> engine);
            context.registerBean(EngineWarmUp.class, () -> warmUp);
        }
    }
}
