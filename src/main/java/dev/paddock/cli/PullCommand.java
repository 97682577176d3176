package dev.paddock.cli;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.inference.ModelFolders;
import dev.paddock.inference.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Downloads a model and pushes it. The server itself never fetches an address. */
@Command(
        name = "pull",
        description = "Downloads a model from Hugging Face, and uploads it to a server.",
        footer = "%nHF_ENDPOINT names a mirror of the hub, and HF_TOKEN opens private models.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class PullCommand implements Runnable {
    /** What a repository holds beside an inference model: its card, and the weights for training or other engines. */
    private static final Pattern NOT_NEEDED = Pattern.compile(
            "(?i)(.*/)?\\..*|.*\\.(md|png|jpe?g|gif|pdf|mp4|py|ipynb|onnx|safetensors|gguf|bin|pth?|h5|nb|pdopt)");

    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "OWNER/NAME", description = "Such as PaddlePaddle/PP-OCRv5_mobile_det.")
    private String repository;

    @Option(
            names = "--revision",
            paramLabel = "REVISION",
            description = "A branch, tag or commit. The default is main.")
    private String revision = "main";

    @Option(names = "--folder", paramLabel = "FOLDER", description = "One folder of a repository with several models.")
    private String folder = "";

    @Mixin
    private UploadOptions upload;

    @Mixin
    private SettingsOptions settings;

    @Mixin
    private ServerOptions server;

    @Override
    public void run() {
        String[] parts = repository.split("/", -1);
        if (parts.length != 2 || !ModelName.isName(parts[0]) || !ModelName.isName(parts[1])) {
            throw new ParameterException(
                    command.commandLine(), "'%s' is not OWNER/NAME.".formatted(Printable.line(repository)));
        }
        String model = upload.name(parts[1]);
        Settings chosen = settings.settings();
        Hub hub = new Hub(Paddock.environment(command));
        server.client().greet();
        List<Hub.File> wanted = wanted(hub.list(repository, revision));
        Map<String, Path> files = new LinkedHashMap<>();
        try {
            try (Progress progress = server.progress(
                    "Downloading",
                    wanted.stream().mapToLong(file -> Math.max(0, file.size())).sum())) {
                for (Hub.File file : wanted) {
                    // The hub's name for a file is only ever a label, so it cannot choose a path.
                    Path copy = temporaryFile();
                    files.put(file.name(), copy);
                    hub.download(file, copy, progress);
                }
            }
            upload.upload(server, model, files, chosen);
        } finally {
            files.values().forEach(copy -> FileUtils.deleteQuietly(copy.toFile()));
        }
    }

    private List<Hub.File> wanted(List<Hub.File> all) {
        String prefix = (folder + "/").replaceAll("/+$", "/").replaceFirst("^\\.?/", "");
        List<Hub.File> files = all.stream()
                .filter(file -> file.name().startsWith(prefix)
                        && !NOT_NEEDED.matcher(file.name()).matches())
                .toList();
        if (files.stream().anyMatch(file -> ModelFolders.isModelFile(file.name()))) {
            boolean exported = files.stream().anyMatch(file -> file.name().endsWith(".pdiparams"));
            return files.stream()
                    .filter(file -> !ModelFolders.isArchive(file.name()))
                    .filter(file -> !(exported && file.name().endsWith(".pdparams")))
                    .toList();
        }
        if (files.stream().noneMatch(file -> ModelFolders.isArchive(file.name()))) {
            throw new Failure(
                    ErrorCode.BAD_MODEL_FILES,
                    "%s has no Paddle inference model%s."
                            .formatted(repository, prefix.isEmpty() ? "" : " in " + prefix),
                    "Choose a repository with inference.json or a .pdmodel file, or export the model with Paddle.");
        }
        return files;
    }

    private static Path temporaryFile() {
        try {
            Path file = Files.createTempFile("paddock-pull-", "");
            // For Ctrl-C, which skips every finally block.
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException failure) {
            throw Hub.noRoom(failure);
        }
    }
}
