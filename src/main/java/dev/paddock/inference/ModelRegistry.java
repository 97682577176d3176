package dev.paddock.inference;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.ModelRepository;
import dev.paddock.repository.NewVersion;
import dev.paddock.repository.StoredFile;
import dev.paddock.repository.StoredModel;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The models of this server. Requests read only the {@link ModelCache}, and take no lock. This object's lock keeps
 * commits and their publishing in one order; loading is done outside it.
 */
public final class ModelRegistry implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelRegistry.class);
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

    private final ModelRepository repository;
    private final ModelCache cache;
    private final Residency residency;
    private final RoutedFiles routedFiles;
    private final List<Consumer<String>> deletionGuards = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    /** Lists the stored versions at once; {@link #loadStored} makes them ready. */
    public ModelRegistry(
            ModelRepository repository, ModelLoader loader, VersionListener.Factory listeners, LoadLimits limits) {
        this.repository = repository;
        this.cache = new ModelCache(repository, loader, listeners, limits);
        this.residency = cache.residency();
        this.routedFiles = new RoutedFiles(repository, this::models);
    }

    public List<ServedModel> models() {
        return cache.all().stream()
                .sorted(Comparator.comparing(ServedModel::name))
                .toList();
    }

    /** A name that is not in the cache may have just been given on another server, so it is looked for again. */
    public ServedModel model(String name) {
        ServedModel model = cache.get(name);
        return model != null ? model : latest(name);
    }

    /** As {@link #model(String)}, and looks again too if the model lacks the version, or a default for null. */
    public ServedModel model(String name, @Nullable String version) {
        ServedModel model = cache.get(name);
        return model != null && model.has(version) ? model : latest(name);
    }

    /** Waits for what other servers have changed so far, for a caller that has missed a cache of its own. */
    public void catchUp() {
        repository.changes().catchUp();
    }

    /**
     * The version that answers a request, which waits while an idle one loads.
     *
     * @param version a number, an alias, or null to follow the pin and the canary
     */
    public ServedVersion.Lease lease(String name, @Nullable String version) {
        while (true) {
            ServedModel model = model(name, version);
            ServedVersion chosen = model.route(version);
            ServedVersion standIn = version == null ? chosen.standIn() : null;
            Optional<ServedVersion.Lease> lease = standIn == null ? Optional.empty() : standIn.tryLease();
            if (lease.isPresent()) {
                residency.prepare(chosen);
                return lease.get();
            }
            try {
                lease = residency.lease(chosen);
                if (lease.isPresent()) {
                    return lease.get();
                }
                // Whatever retires, fails or replaces a version shows in a second look.
                boolean passedOver = version == null
                        && chosen.state() instanceof VersionState.Failed
                        && !model.select(null).equals(chosen);
                if (!passedOver && model.equals(cache.get(name))) {
                    throw chosen.unavailable();
                }
            } catch (PaddockException refusal) {
                chosen.listener().failed(refusal.code());
                throw refusal;
            }
        }
    }

    /** A version, or the default, after a load if this server has never seen inside it. The load may fail. */
    public ServedVersion examine(String name, @Nullable String version) {
        ServedVersion chosen = model(name, version).select(version);
        if (chosen.facts().isEmpty()) {
            residency.lease(chosen).ifPresent(ServedVersion.Lease::close);
        }
        return chosen;
    }

    /** Describes a version that can answer, or the default, without loading an idle one again. */
    public VersionFacts facts(String name, @Nullable String version) {
        while (true) {
            ServedVersion chosen = examine(name, version);
            VersionState state = chosen.state();
            Optional<VersionFacts> facts = chosen.facts();
            if (facts.isPresent() && (state.answers() || state instanceof VersionState.Loading)) {
                return facts.get();
            }
            if (model(name).select(version).equals(chosen)) {
                throw chosen.unavailable();
            }
        }
    }

    /** Receives, loads, warms and stores a version, in that order, so that a refusal leaves nothing behind. */
    public ServedVersion add(String model, boolean staged, Upload upload) throws IOException {
        return add(model, staged, null, upload);
    }

    /** Adds a staged version to {@code target} that has the files of a stored one, and other settings. */
    public ServedVersion derive(String model, String version, String target, Settings settings) throws IOException {
        return add(target, true, files -> {
            catchUp();
            synchronized (this) {
                files.share(cached(model).select(version).files());
            }
            return settings;
        });
    }

    /** Ends an {@link #unload}, tries again the versions that failed, and returns once the default is warm. */
    public void load(String name) {
        ServedModel model = latest(name).routing().unloaded()
                ? change(name, stored -> stored.with(stored.routing().withUnloaded(false)))
                : model(name);
        model.versions().forEach(ServedVersion::forgetFailure);
        model.defaultVersion()
                .ifPresent(version ->
                        lease(name, Integer.toString(version.number())).close());
    }

    /** Keeps a model out of memory, across restarts too, until it is loaded or uploaded. Requests under way finish. */
    public void unload(String name) {
        catchUp();
        change(name, stored -> stored.with(stored.routing().withUnloaded(true)));
        LOG.info("Unloaded model '{}'", name);
    }

    /** The guard is given the model's name inside the transaction that would delete it, and refuses by throwing. */
    public void guardDeletion(Consumer<String> guard) {
        deletionGuards.add(guard);
    }

    /** Requests under way finish first, and only then are the model's weights freed. */
    public void deleteModel(String name) {
        var unused = model(name);
        synchronized (this) {
            repository.deleteModel(name, () -> deletionGuards.forEach(guard -> guard.accept(name)));
            cache.forget(name);
        }
        LOG.info("Deleted model '{}'", name);
    }

    public void deleteVersion(String name, String number) {
        ServedVersion version = latest(name).select(number);
        change(version, stored -> {
            List<String> uses = stored.routing().usesOf(version.number());
            if (!uses.isEmpty()) {
                throw new PaddockException(
                        ErrorCode.IN_USE,
                        "The %s is named by %s.".formatted(version, String.join(" and ", uses)),
                        "Remove that, or point it at another version, then delete this one.");
            }
            return stored.without(version.number());
        });
        LOG.info("Deleted {}", version);
    }

    /**
     * Catches up with changes that other servers made. With none, it costs one query. A new default or canary loads in
     * the background, and the old default answers for it meanwhile. If this throws, the cache stays fit to serve, and
     * the next call takes up what is left.
     */
    public synchronized void reconcile() {
        if (!closed) {
            cache.reconcile();
        }
    }

    /** The bytes that loaded versions hold on a device. */
    public long bytesOn(String device) {
        return residency.bytesOn(device);
    }

    /** The bytes past which a device's idle versions are unloaded. */
    public long budgetOf(String device) {
        return residency.budgetOf(device);
    }

    @Override
    public synchronized void close() {
        closed = true;
        models().forEach(model -> cache.forget(model.name()));
        residency.close();
    }

    boolean wasImported(String model, List<StoredFile> files) {
        return wasImported(model, 0, files);
    }

    boolean wasImported(String model, int number, List<StoredFile> files) {
        boolean imported = repository.wasImported(model, number, files);
        if (imported) {
            // Another server may have done it a moment ago.
            reconcile();
        }
        return imported;
    }

    void addImported(String model, Upload upload) throws IOException {
        addImported(model, 0, upload);
    }

    /** The version takes {@code number} if the model has not passed it, and otherwise the next. */
    void addImported(String model, int number, Upload upload) throws IOException {
        try {
            add(model, false, number, upload);
        } catch (PaddockException refusal) {
            if (refusal.code() != ErrorCode.IN_USE) {
                throw refusal;
            }
            reconcile();
        }
    }

    /** Loads what routing names, defaults first, as far as the budget goes. The rest waits for its first request. */
    void loadStored() {
        routedFiles.await();
        residency.loadAtStart(models());
    }

    void tendFiles(Duration life) {
        routedFiles.tend(life);
    }

    /** The model with every change that any server has made so far, for deciding on another. */
    ServedModel latest(String name) {
        catchUp();
        return cached(name);
    }

    /** A lease that counts as no request. */
    Optional<ServedVersion.Lease> warm(ServedVersion version) {
        return residency.lease(version);
    }

    void prepare(ServedVersion version) {
        residency.prepare(version);
    }

    Optional<ServedModel> find(String name) {
        return Optional.ofNullable(cache.get(name));
    }

    /** Stores a change and publishes it. It is in force for every request that arrives after this returns. */
    synchronized ServedModel change(String name, UnaryOperator<StoredModel> change) {
        var unused = cached(name);
        return cache.catchUp(repository.change(name, change).orElseThrow(() -> noModel(name)), null);
    }

    /** A change that is refused if the version has been deleted since it was chosen. */
    ServedModel change(ServedVersion version, UnaryOperator<StoredModel> change) {
        UUID id = version.stored().id();
        return change(version.stored().model(), stored -> {
            if (stored.versions().stream().noneMatch(each -> each.id().equals(id))) {
                throw new PaddockException(
                        ErrorCode.NOT_FOUND, "The %s has been deleted.".formatted(version), "Choose another.");
            }
            return change.apply(stored);
        });
    }

    private ServedModel cached(String name) {
        ServedModel model = cache.get(name);
        if (model == null) {
            throw closed ? Residency.stopping() : noModel(name);
        }
        return model;
    }

    private ServedVersion add(String model, boolean staged, @Nullable Integer importedAs, Upload upload)
            throws IOException {
        checkName(model);
        try (FileClaim files = repository.newClaim()) {
            Settings settings = upload.receive(files);
            WarmModel loaded = residency.loadNew(files, settings);
            ServedVersion version;
            try {
                version = commit(
                        repository.makeDurable(new NewVersion(model, files, settings, staged, importedAs)), loaded);
            } catch (RuntimeException | Error failure) {
                loaded.model().close();
                throw failure;
            }
            Residency.logLoad(version, loaded);
            residency.trim();
            return version;
        }
    }

    private synchronized ServedVersion commit(ModelRepository.DurableVersion durable, WarmModel loaded) {
        if (closed) {
            throw Residency.stopping();
        }
        List<ServedVersion> versions =
                cache.catchUp(repository.add(durable), loaded).versions();
        return versions.get(versions.size() - 1);
    }

    private static PaddockException noModel(String name) {
        return new PaddockException(
                ErrorCode.NOT_FOUND,
                "There is no model '%s'.".formatted(name),
                "GET /api/models lists the models, and POST /api/models/{name}/versions uploads one.");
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
