package dev.paddock.cli;

import dev.paddock.error.PaddockException;
import dev.paddock.inference.Startup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Starts the server, and returns once it is ready. */
@Command(name = "serve", description = "Starts the server.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class ServeCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Parameters(
            paramLabel = "--SETTING=VALUE",
            description = "Such as --server.port=8080, --paddock.data=DIR or --paddock.models=DIR."
                    + " config/application.yml lists them all.")
    private List<String> settings = new ArrayList<>();

    @Override
    public Integer call() {
        for (String setting : settings) {
            // Spring would pass over the value in "--server.port 9000" without a word.
            if (!setting.matches("(?s)--[^=]+=.*|--debug")) {
                throw new ParameterException(
                        command.commandLine(), "Write '%s' as --SETTING=VALUE.".formatted(setting));
            }
        }
        ConfigurableApplicationContext server;
        try {
            SpringApplication application = Server.application();
            application.addPrimarySources(List.of(ProcessWiring.class));
            server = application.run(settings.toArray(String[]::new));
        } catch (RuntimeException alreadyLoggedBySpring) {
            return 1;
        }
        try {
            server.getBean(Startup.class).await();
        } catch (CompletionException failure) {
            server.close();
            throw failure.getCause() instanceof PaddockException refusal ? refusal : failure;
        }
        Environment environment = server.getEnvironment();
        String address = environment.getRequiredProperty("server.address");
        LoggerFactory.getLogger(Paddock.class)
                .info(
                        "Paddock is ready at {}://{}:{}",
                        Ssl.isEnabled(server.getBean(ServerProperties.class).getSsl()) ? "https" : "http",
                        address.contains(":") ? "[" + address + "]" : address,
                        environment.getProperty("local.server.port"));
        return 0;
    }
}
