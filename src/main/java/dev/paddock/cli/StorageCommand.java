package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import dev.paddock.repository.Backups;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.context.ConfigurableApplicationContext;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** A command that goes to the database and the store itself, with the settings that {@code serve} would have. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class StorageCommand {
    static final String SETTINGS = "%nIt reads the server's settings: config/application.yml, the environment, and"
            + " arguments such as --paddock.data=DIR.";

    @Spec
    private CommandSpec command;

    @Unmatched
    private List<String> arguments = new ArrayList<>();

    Backups backups() {
        // The argument is not repeated, as it may be a password.
        if (!arguments.stream().allMatch(argument -> argument.matches("(?s)--paddock\\.[^=]+=.*"))) {
            throw new ParameterException(
                    command.commandLine(), "Give one folder, and write each setting as --paddock.SETTING=VALUE.");
        }
        SpringApplication nothing = new SpringApplication(Object.class);
        nothing.setWebApplicationType(WebApplicationType.NONE);
        try (ConfigurableApplicationContext context = nothing.run(arguments.toArray(String[]::new))) {
            ServerSettings settings = ServerSettings.bind(context.getEnvironment());
            return new Backups(
                    settings.dataFolder(),
                    settings.database().checked(),
                    settings.storage().checked());
        } catch (BindException invalid) {
            throw new Failure(
                    ErrorCode.BAD_SETTINGS,
                    "The setting %s is invalid.".formatted(invalid.getName()),
                    "config/application.yml explains it.");
        }
    }

    /** {@code done} is a verb in the past tense. */
    void report(String done, Backups.Outcome outcome) {
        command.commandLine()
                .getOut()
                .printf(
                        Locale.ROOT,
                        "%s %d version%s, with %,.1f MB of files.%n",
                        done,
                        outcome.versions(),
                        outcome.versions() == 1 ? "" : "s",
                        (double) outcome.bytes() / 1e6)
                .flush();
        if (!outcome.damaged().isEmpty()) {
            throw new Failure(
                    ErrorCode.BAD_MODEL_FILES,
                    "Files of %s were missing or damaged, and were left out. All else was copied."
                            .formatted(String.join(", ", outcome.damaged())),
                    "Upload the same files again, or delete those versions.");
        }
    }
}
