package dev.paddock.cli;

import dev.paddock.api.Release;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. A command is a class of its own, listed here. It exits with 1 if refused, and 2 if misused. */
@Command(
        name = "paddock",
        description = "Serves PaddlePaddle models.",
        subcommands = {
            ServeCommand.class,
            CheckCommand.class,
            InspectCommand.class,
            PruneCommand.class,
            RunCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = Paddock.Version.class,
        scope = ScopeType.INHERIT)
public final class Paddock {
    private Paddock() {}

    public static void main(String[] arguments) {
        int status = commandLine().execute(arguments);
        // On success the process lives for as long as its threads do, which is how a server keeps running.
        if (status != 0) {
            System.exit(status);
        }
    }

    static CommandLine commandLine() {
        CommandLine line = new CommandLine(new Paddock()).setExpandAtFiles(false);
        // Settings look like options, but only Spring knows them.
        Objects.requireNonNull(line.getSubcommands().get("serve")).setUnmatchedOptionsArePositionalParams(true);
        return line.setExecutionExceptionHandler((failure, command, parsed) -> {
            if (!(failure instanceof PaddockException refusal)) {
                throw failure;
            }
            command.getErr()
                    .printf(
                            "%s: %s%n%s%n",
                            refusal.code(), Printable.line(refusal.detail()), Printable.line(refusal.remedy()));
            command.getErr().flush();
            return 1;
        });
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Paddock " + Release.version()};
        }
    }
}
