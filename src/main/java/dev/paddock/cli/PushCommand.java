package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import dev.paddock.inference.ModelFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Uploads files as a new version. */
@Command(name = "push", description = "Uploads a model to a server, as a new version.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class PushCommand implements Runnable {
    @Parameters(
            arity = "1..*",
            paramLabel = "PATH",
            description = "A model's folder or archive, or each of its loose files.")
    private List<Path> paths;

    @Mixin
    private UploadOptions upload;

    @Mixin
    private SettingsOptions settings;

    @Mixin
    private ServerOptions server;

    @Override
    public void run() {
        Map<String, Path> files = new LinkedHashMap<>();
        for (Path path : paths) {
            filesAt(path).forEach((name, file) -> {
                if (files.put(name, file) != null) {
                    throw new Failure(
                            ErrorCode.BAD_MODEL_FILES,
                            "Two of the files are called '%s'.".formatted(name),
                            "Push one model at a time.");
                }
            });
        }
        upload.upload(server, upload.name(ModelFolders.modelName(paths.get(0))), files, settings.settings());
    }

    private static Map<String, Path> filesAt(Path path) {
        if (!Files.isDirectory(ModelOptions.existing(path))) {
            return Map.of(String.valueOf(path.getFileName()), path);
        }
        Map<String, Path> files;
        try {
            files = ModelFolders.files(path, "");
        } catch (IOException failure) {
            throw Outlets.unreadable(path);
        }
        if (files.isEmpty()) {
            throw new Failure(
                    ErrorCode.BAD_MODEL_FILES,
                    "%s holds no files.".formatted(path),
                    "Give a model's folder or archive.");
        }
        return files;
    }
}
