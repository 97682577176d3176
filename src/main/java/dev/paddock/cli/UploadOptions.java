package dev.paddock.cli;

import dev.paddock.engine.Settings;
import dev.paddock.inference.Printable;
import dev.paddock.repository.SettingsJson;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How {@code push} and {@code pull} make a version. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class UploadOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(names = "--name", paramLabel = "NAME", description = "The model's name. The default is that of the source.")
    private @Nullable String name;

    @Option(names = "--stage", description = "Serve the version only under its own number, until it is promoted.")
    private boolean staged;

    String name(String otherwise) {
        String chosen = name == null ? otherwise : name;
        if (!ModelName.isName(chosen)) {
            throw new ParameterException(
                    command.commandLine(),
                    "'%s' cannot be a model's name. Give --name in ASCII letters, digits, '_', '.' and '-'."
                            .formatted(Printable.line(chosen)));
        }
        return chosen;
    }

    void upload(ServerOptions server, String model, Map<String, Path> files, Settings settings) {
        Form form = new Form().json("settings", SettingsJson.toTree(settings).toString());
        files.forEach(form::file);
        String path = "/api/models/%s/versions%s".formatted(model, staged ? "?stage=true" : "");
        server.print(server.client().post(path, form, server.progress("Uploading", form.length())), (version, out) -> {
            out.printf("%s:%s is %s.%n", model, version.path("version").asInt(), staged ? "staged" : "ready");
            version.path("inputs").forEach(input -> out.println("Input:   " + Table.tensor(input)));
            version.path("outputs").forEach(output -> out.println("Output:  " + Table.tensor(output)));
        });
    }
}
