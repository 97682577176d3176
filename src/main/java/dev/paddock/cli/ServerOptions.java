package dev.paddock.cli;

import java.io.PrintWriter;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/** What every command that calls a server takes. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class ServerOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The server. The default is PADDOCK_URL, or else http://127.0.0.1:8080.")
    private @Nullable String url;

    @Option(
            names = "--api-key",
            paramLabel = "KEY",
            description = "The default is PADDOCK_API_KEY, which is safer: other users can see a command's options.")
    private @Nullable String key;

    @Option(names = "--json", description = "Print the server's reply, and any error, as JSON.")
    private boolean json;

    Client client() {
        Map<String, String> environment = Paddock.environment(command);
        String address = url != null
                ? Addresses.base(url, "--url")
                : Addresses.base(environment.getOrDefault("PADDOCK_URL", "http://127.0.0.1:8080"), "PADDOCK_URL");
        String secret = key != null ? key : environment.get("PADDOCK_API_KEY");
        return new Client(address, secret == null ? null : Addresses.bearer(secret, "The API key"));
    }

    /** Prints a reply as it came, or in words. */
    void print(byte[] reply, BiConsumer<JsonNode, PrintWriter> inWords) {
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            Outlets.printJson(reply, out);
        } else {
            inWords.accept(Outlets.JSON.readTree(reply), out);
        }
        Outlets.flush(out);
    }

    /** A bar is for a person at a terminal. */
    @SuppressWarnings("SystemConsoleNull") // JDK 22 to 24 always have a console, and so always draw the bar.
    Progress progress(String label, long totalBytes) {
        return json || System.console() == null
                ? Progress.hidden()
                : new Progress(label, totalBytes, command.commandLine().getErr());
    }
}
