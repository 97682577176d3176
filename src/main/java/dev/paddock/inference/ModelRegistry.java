package dev.paddock.inference;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.ModelRepository;
import dev.paddock.repository.NewVersion;
import dev.paddock.repository.StoredFile;
import dev.paddock.repository.StoredVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The models of this server: a cache of the repository, loaded and ready to run. Reads take no lock. A change takes
 * this object's lock only to commit and publish, so that both happen in the same order; loading is done outside it.
 */
public final class ModelRegistry implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelRegistry.class);
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

    private final ModelRepository repository;
    private final ModelLoader loader;
    private final VersionListener.Factory listeners;
    private final Map<String, ServedModel> models = new ConcurrentHashMap<>();
    private boolean closed;

    /** Lists the stored versions at once; {@link #loadStored} makes them ready. */
    public ModelRegistry(ModelRepository repository, ModelLoader loader, VersionListener.Factory listeners) {
        this.repository = repository;
        this.loader = loader;
        this.listeners = listeners;
        repository.modelNames().forEach(name -> models.put(name, new ServedModel(name, List.of())));
        repository.versions().forEach(version -> publish(new ServedVersion(version, repository.claim(version))));
    }

    public List<ServedModel> models() {
        return models.values().stream()
                .sorted(Comparator.comparing(ServedModel::name))
                .toList();
    }

    public ServedModel model(String name) {
        ServedModel model = models.get(name);
        if (model == null) {
            throw new PaddockException(
                    ErrorCode.NOT_FOUND,
                    "There is no model '%s'.".formatted(name),
                    "GET /api/models lists the models, and POST /api/models/{name}/versions uploads one.");
        }
        return model;
    }

    /** Receives, loads, warms and stores a version, in that order, so that a refusal leaves nothing behind. */
    public ServedVersion add(String model, boolean staged, Upload upload) throws IOException {
        return add(model, staged, false, upload);
    }

    /** Adds a staged version to {@code target} that has the files of a stored one, and other settings. */
    public ServedVersion derive(String model, String number, String target, Settings settings) throws IOException {
        try (ServedVersion.Lease source = lease(model, number)) {
            return add(target, true, files -> {
                files.share(source.version().files());
                return settings;
            });
        }
    }

    /** Makes a version the default. That is the newest which is not staged, so any newer ones become staged. */
    public synchronized ServedVersion promote(String name, String number) {
        ServedModel model = model(name);
        ServedVersion version = model.select(number);
        version.requireReady();
        repository.promote(version.stored());
        // Oldest first, so that a request meanwhile finds the old default or the new, and none between.
        model.versions().stream()
                .dropWhile(older -> !older.equals(version))
                .forEach(each -> each.setStaged(!each.equals(version)));
        LOG.info("Promoted {}", version);
        return version;
    }

    /** Requests under way finish first, and only then are the model's weights and files freed. */
    public synchronized void deleteModel(String name) {
        ServedModel model = model(name);
        repository.deleteModel(name);
        models.remove(name);
        model.versions().forEach(ServedVersion::retire);
        LOG.info("Deleted model '{}'", name);
    }

    public synchronized void deleteVersion(String name, String number) {
        ServedModel model = model(name);
        ServedVersion version = model.select(number);
        repository.deleteVersion(version.stored().id());
        models.put(name, model.without(version));
        version.retire();
        LOG.info("Deleted {}", version);
    }

    @Override
    public synchronized void close() {
        closed = true;
        List<ServedModel> all = models();
        models.clear();
        all.forEach(model -> model.versions().forEach(ServedVersion::retire));
    }

    ServedVersion.Lease lease(String name, @Nullable String number) {
        while (true) {
            // A version is retired only after it has left the map, so a second look cannot find it again.
            Optional<ServedVersion.Lease> lease = model(name).select(number).tryLease();
            if (lease.isPresent()) {
                return lease.get();
            }
        }
    }

    boolean wasImported(String model, List<StoredFile> files) {
        return repository.wasImported(model, files);
    }

    void addImported(String model, Upload upload) throws IOException {
        add(model, false, true, upload);
    }

    /** Loads what an earlier server stored. Defaults go first, so that old versions cannot take their memory. */
    void loadStored() {
        List<ServedVersion> defaults = new ArrayList<>();
        List<ServedVersion> all = new ArrayList<>();
        for (ServedModel model : models()) {
            model.defaultVersion().ifPresent(defaults::add);
            all.addAll(model.versions());
        }
        Collections.reverse(all);
        defaults.forEach(this::loadIfWaiting);
        all.forEach(this::loadIfWaiting);
    }

    private ServedVersion add(String model, boolean staged, boolean imported, Upload upload) throws IOException {
        checkName(model);
        try (FileClaim files = repository.newClaim()) {
            Settings settings = upload.receive(files);
            WarmModel loaded = WarmModel.load(() -> loader.load(files.modelFiles(), settings));
            try {
                return commit(repository.makeDurable(new NewVersion(model, files, settings, staged, imported)), loaded);
            } catch (RuntimeException | Error failure) {
                loaded.model().close();
                throw failure;
            }
        }
    }

    private synchronized ServedVersion commit(ModelRepository.DurableVersion durable, WarmModel loaded) {
        if (closed) {
            throw new PaddockException(ErrorCode.UNAVAILABLE, "The server is stopping.", "Try again once it is back.");
        }
        StoredVersion stored = repository.add(durable);
        ServedVersion version = new ServedVersion(stored, repository.claim(stored));
        makeReady(version, loaded);
        publish(version);
        return version;
    }

    private void publish(ServedVersion version) {
        String name = version.stored().model();
        models.put(
                name,
                models.getOrDefault(name, new ServedModel(name, List.of())).with(version));
    }

    private void loadIfWaiting(ServedVersion version) {
        if (version.state() instanceof VersionState.Loading) {
            version.tryLease().ifPresent(this::load);
        }
    }

    private void load(ServedVersion.Lease lease) {
        ServedVersion version = lease.version();
        try (lease) {
            Settings settings = version.stored().settings();
            makeReady(version, WarmModel.load(() -> loader.load(version.files().modelFiles(), settings)));
        } catch (PaddockException refusal) {
            LOG.error("Could not load {}: {}", version, Printable.line(refusal.getMessage()));
            version.become(new VersionState.Failed(refusal));
        } catch (RuntimeException | StackOverflowError fault) {
            LOG.error("Could not load {}", version, fault);
            version.become(new VersionState.Failed(new PaddockException(
                    ErrorCode.INTERNAL,
                    "Loading failed with %s.".formatted(fault.getClass().getSimpleName()),
                    "See the server's log, or upload the model again.",
                    fault)));
        }
    }

    private synchronized void makeReady(ServedVersion version, WarmModel loaded) {
        if (version.isRetired()) {
            loaded.model().close();
            return;
        }
        version.become(new VersionState.Ready(loaded, listeners.listenTo(version.stored(), loaded)));
        LOG.info(
                "Loaded {} in {} ms{}",
                version,
                loaded.loadTime().toMillis(),
                loaded.whyCold()
                        .map(why -> ", without a warm-up run: " + Printable.line(why))
                        .orElse(""));
    }

    private static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "'%s' cannot be a model's name.".formatted(name),
                    "Use up to 128 ASCII letters, digits, '_', '.' and '-', and do not start with '.' or '-'.");
        }
    }
}
