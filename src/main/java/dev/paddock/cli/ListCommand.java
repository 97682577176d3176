package dev.paddock.cli;

import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** Shows what a server has. */
@Command(name = "list", description = "Lists a server's models and their versions.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class ListCommand implements Runnable {
    @Parameters(arity = "0..1", paramLabel = "NAME[:VERSION]", description = "Only this model or version.")
    private @Nullable ModelName model;

    @Mixin
    private ServerOptions server;

    @Override
    public void run() {
        byte[] reply = server.client().get("/api" + (model == null ? "/models" : model.path()));
        server.print(reply, model != null && model.version() != null ? ListCommand::describe : ListCommand::list);
    }

    private static void list(JsonNode reply, PrintWriter out) {
        Table table = new Table("MODEL", "VERSION", "STATE", "ROLE", "DEVICE", "SIZE", "CREATED");
        for (JsonNode model : reply.has("models") ? reply.get("models") : List.of(reply)) {
            String name = model.path("name").asString();
            if (model.path("versions").isEmpty()) {
                table.add(name, "-", "-", "-", "-", "-", "-");
            }
            for (JsonNode version : model.path("versions")) {
                boolean isDefault = version.path("version").equals(model.path("default_version"));
                table.add(
                        name,
                        version.path("version"),
                        version.path("state").asString(),
                        isDefault ? "default" : version.path("staged").asBoolean(false) ? "staged" : "-",
                        version.has("device") ? version.get("device").asString() : "-",
                        Table.bytes(version.path("size_bytes").asLong(0)),
                        version.path("created").asString().replaceFirst("\\.\\d+", ""));
            }
        }
        table.print(out);
    }

    private static void describe(JsonNode version, PrintWriter out) {
        String state = version.path("state").asString() + " "
                + version.at("/error/detail").asString("");
        out.println("State:   " + Printable.line(state.strip()));
        version.path("inputs").forEach(input -> out.println("Input:   " + Table.tensor(input)));
        version.path("outputs").forEach(output -> out.println("Output:  " + Table.tensor(output)));
        for (JsonNode file : version.path("files")) {
            String size = Table.bytes(file.path("size_bytes").asLong(0));
            out.printf("File:    %s, %s%n", Printable.line(file.path("name").asString()), size);
        }
    }
}
