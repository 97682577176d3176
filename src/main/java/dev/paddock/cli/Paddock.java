package dev.paddock.cli;

import dev.paddock.api.Release;
import dev.paddock.error.PaddockException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The command line. A command is a class of its own, listed here. */
@Command(
        name = "paddock",
        description = "Serves PaddlePaddle models.",
        subcommands = {
            ServeCommand.class,
            PushCommand.class,
            PullCommand.class,
            ListCommand.class,
            InferCommand.class,
            RemoveCommand.class,
            CheckCommand.class,
            InspectCommand.class,
            PruneCommand.class,
            RunCommand.class,
            BenchCommand.class,
            BackupCommand.class,
            RestoreCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = Paddock.Version.class,
        scope = ScopeType.INHERIT)
public final class Paddock {
    private final Map<String, String> environment = new HashMap<>();

    /** An empty variable counts as unset. */
    private Paddock(Map<String, String> variables) {
        environment.putAll(variables);
        environment.values().removeIf(String::isBlank);
    }

    public static void main(String[] arguments) {
        int status = commandLine(System.getenv()).execute(arguments);
        // On success the process lives for as long as its threads do, which is how a server keeps running.
        if (status != 0) {
            System.exit(status);
        }
    }

    static CommandLine commandLine(Map<String, String> environment) {
        CommandLine line = new CommandLine(new Paddock(environment))
                .setExpandAtFiles(false)
                .registerConverter(ModelName.class, ModelName::parse);
        // Settings look like options, but only Spring knows them.
        Objects.requireNonNull(line.getSubcommands().get("serve")).setUnmatchedOptionsArePositionalParams(true);
        return line.setExecutionExceptionHandler(Paddock::report);
    }

    static Map<String, String> environment(CommandSpec command) {
        return ((Paddock) command.root().userObject()).environment;
    }

    private static int report(Exception thrown, CommandLine command, ParseResult parsed) throws Exception {
        Exception coded = thrown instanceof PaddockException refusal
                ? new Failure(refusal.code(), refusal.detail(), refusal.remedy())
                : thrown;
        if (!(coded instanceof Failure failure)) {
            throw thrown;
        }
        failure.print(command.getErr(), command.getParseResult().hasMatchedOption("--json"));
        return failure.exitStatus();
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Paddock " + Release.version()};
        }
    }
}
