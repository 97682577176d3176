package dev.paddock.inference;

import dev.paddock.repository.ModelRepository;
import dev.paddock.repository.StoredModel;
import dev.paddock.repository.StoredVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The repository's desired state, in memory. Every change, this server's or another's, arrives as a model's whole state
 * and is applied in the same way. Any thread may read it; one at a time may change it.
 */
final class ModelCache {
    private final ModelRepository repository;
    private final VersionListener.Factory listeners;
    private final Residency residency;
    private final Map<String, ServedModel> models = new ConcurrentHashMap<>();
    private long reconciled;

    /** Reads the repository, and marks what its routing names as waiting to load. */
    ModelCache(ModelRepository repository, ModelLoader loader, VersionListener.Factory listeners, LoadLimits limits) {
        this.repository = repository;
        this.listeners = listeners;
        this.residency =
                new Residency(loader, limits, () -> all().stream().flatMap(model -> model.versions().stream()));
        this.reconciled = repository.revision();
        for (String name : repository.revisions().keySet()) {
            repository
                    .model(name)
                    .ifPresent(stored -> apply(stored, null).routed().forEach(ServedVersion::want));
        }
    }

    Residency residency() {
        return residency;
    }

    Collection<ServedModel> all() {
        return models.values();
    }

    @Nullable
    ServedModel get(String name) {
        return models.get(name);
    }

    /** Reads again the models that have changed. */
    void reconcile() {
        long revision = repository.revision();
        if (revision == reconciled) {
            return;
        }
        Map<String, Long> desired = repository.revisions();
        models.keySet().stream().filter(name -> !desired.containsKey(name)).forEach(this::forget);
        desired.forEach((name, changedAt) -> {
            ServedModel known = models.get(name);
            if (known == null || known.revision() != changedAt) {
                repository.model(name).ifPresentOrElse(stored -> catchUp(stored, null), () -> forget(name));
            }
        });
        reconciled = revision;
    }

    /** Applies a change, and starts to load the versions that it has given traffic. */
    ServedModel catchUp(StoredModel stored, @Nullable WarmModel newest) {
        List<ServedVersion> routedBefore = Optional.ofNullable(get(stored.name()))
                .filter(known -> !known.routing().unloaded())
                .map(ServedModel::routed)
                .orElse(List.of());
        ServedModel model = apply(stored, newest);
        model.routed().stream()
                .filter(version -> !routedBefore.contains(version))
                .forEach(residency::prepare);
        return model;
    }

    /**
     * Makes the cache match one model's desired state.
     *
     * @param newest the newest version, if it has just been loaded for its upload
     */
    private ServedModel apply(StoredModel stored, @Nullable WarmModel newest) {
        ServedModel before = models.get(stored.name());
        Map<UUID, ServedVersion> known = new HashMap<>();
        if (before != null) {
            before.versions().forEach(version -> known.put(version.stored().id(), version));
        }
        Map<UUID, ServedVersion> gone = new HashMap<>(known);
        stored.versions().forEach(version -> gone.remove(version.id()));
        gone.values().forEach(version -> version.listener().deleted());

        List<ServedVersion> versions = new ArrayList<>();
        for (StoredVersion desired : stored.versions()) {
            ServedVersion version = known.computeIfAbsent(
                    desired.id(),
                    id -> new ServedVersion(desired, repository.claim(desired), listeners.listenTo(desired)));
            version.follow(desired, stored.routing().unloaded());
            versions.add(version);
        }
        if (newest != null) {
            versions.get(versions.size() - 1).loaded(newest);
        }
        ServedModel model = new ServedModel(stored, versions, before);
        if (before != null) {
            model.takeOverFrom(before);
        }
        models.put(stored.name(), model);
        // Only now, so that a request which finds its version retired finds the new routing too.
        gone.values().forEach(ServedVersion::retire);
        return model;
    }

    void forget(String name) {
        ServedModel model = models.remove(name);
        if (model != null) {
            model.versions().forEach(version -> {
                version.listener().deleted();
                version.retire();
            });
            listeners.modelDeleted(name);
        }
    }
}
