package dev.paddock.cli;

import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Deletes from a server. */
@Command(name = "rm", description = "Deletes a version, or a model with all its versions, from a server.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RemoveCommand implements Runnable {
    @Parameters(paramLabel = "NAME[:VERSION]", description = "What to delete.")
    private ModelName model;

    @Mixin
    private ServerOptions server;

    @Override
    public void run() {
        server.client().delete("/api" + model.path());
        byte[] deleted = Outlets.JSON.writeValueAsBytes(Map.of("deleted", model.toString()));
        server.print(deleted, (reply, out) -> out.printf("Deleted %s.%n", model));
    }
}
