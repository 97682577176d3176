package dev.paddock.api;

import com.google.protobuf.ByteString;
import dev.paddock.api.proto.ModelIndex;
import dev.paddock.api.proto.ModelRepositoryParameter;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Printable;
import dev.paddock.inference.ServedVersion;
import dev.paddock.inference.Startup;
import dev.paddock.inference.VersionState;
import dev.paddock.program.Names;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The protocol's repository extension, whatever carries it. */
public final class ProtocolRepository {
    /** How the name of a parameter that holds a file begins. */
    static final String FILE = "file:";

    private static final Pattern VERSION_FOLDER = Pattern.compile("(\\d+)/.+", Pattern.DOTALL);
    private static final Pattern OUTSIDE = Pattern.compile("^$|^[/\\\\]|(^|[/\\\\])\\.\\.([/\\\\]|$)");

    private final ModelRegistry registry;
    private final Startup startup;
    private final ApiLimits limits;

    ProtocolRepository(ModelRegistry registry, Startup startup, ApiLimits limits) {
        this.registry = registry;
        this.startup = startup;
        this.limits = limits;
    }

    public List<ModelIndex> index(boolean onlyReady) {
        return registry.models().stream()
                .flatMap(model -> model.versions().stream())
                .map(ProtocolRepository::entryOf)
                .filter(entry -> !onlyReady || entry.getState().equals("READY"))
                .toList();
    }

    private static ModelIndex entryOf(ServedVersion version) {
        ModelIndex.Builder entry = ModelIndex.newBuilder()
                .setName(version.stored().model())
                .setVersion(Integer.toString(version.number()));
        VersionState state = version.state();
        if (state.answers()) {
            return entry.setState("READY").build();
        }
        if (state instanceof VersionState.Loading) {
            return entry.setState("LOADING").build();
        }
        String reason = state instanceof VersionState.Failed failed ? Failures.textOf(failed.cause()) : "unloaded";
        return entry.setState("UNAVAILABLE").setReason(reason).build();
    }

    /** Files become a new version. With none, whatever is new under that name in the models folder does. */
    public void load(String model, Map<String, ModelRepositoryParameter> parameters) throws IOException {
        SortedMap<String, ByteString> files = filesOf(parameters);
        if (files.isEmpty()) {
            startup.importModel(model);
        } else {
            registry.add(model, false, claim -> {
                for (Map.Entry<String, ByteString> file : files.entrySet()) {
                    claim.add(Printable.line(file.getKey()), file.getValue().newInput());
                }
                return Settings.defaults();
            });
        }
        registry.load(model);
    }

    public void unload(String model, Map<String, ModelRepositoryParameter> parameters) {
        for (String key : parameters.keySet()) {
            if (!key.equals("unload_dependents")) {
                throw unknown(key, "Leave it out.");
            }
        }
        registry.unload(model);
    }

    private SortedMap<String, ByteString> filesOf(Map<String, ModelRepositoryParameter> parameters) {
        SortedMap<String, ByteString> files = new TreeMap<>();
        Set<String> versions = new TreeSet<>();
        parameters.forEach((key, value) -> {
            if (key.startsWith(FILE)) {
                String path = key.substring(FILE.length());
                if (OUTSIDE.matcher(path).find() || !value.hasBytesParam()) {
                    throw new PaddockException(
                            ErrorCode.BAD_REQUEST,
                            "The parameter '%s' is not a file inside the model's folder.".formatted(key),
                            "Give a file's bytes under a name such as 'file:1/inference.json'.");
                }
                Matcher inVersion = VERSION_FOLDER.matcher(path);
                if (inVersion.matches()) {
                    versions.add(inVersion.group(1));
                }
                files.put(path, value.getBytesParam());
            } else if (!key.equals("config")) {
                throw unknown(key, "Give only 'config', and files under names such as 'file:1/inference.json'.");
            }
        });
        if (versions.size() > 1) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The files are of the versions %s.".formatted(Names.list(List.copyOf(versions))),
                    "Load one version at a time, oldest first.");
        }
        if (files.size() > limits.uploadFiles()) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The request has more than %s files.".formatted(limits.uploadFiles()),
                    "Send them as one archive, or raise paddock.limits.upload-files.");
        }
        return files;
    }

    private static PaddockException unknown(String key, String remedy) {
        return new PaddockException(ErrorCode.BAD_REQUEST, "There is no parameter '%s'.".formatted(key), remedy);
    }
}
