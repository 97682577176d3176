package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.ModelRepository;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which versions' files this server keeps at hand, so that it answers while the store is down. */
final class RoutedFiles {
    private static final Logger LOG = LoggerFactory.getLogger(RoutedFiles.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final ModelRepository repository;
    private final Supplier<List<ServedModel>> models;

    /** Their files are damaged in the store, where asking again and again would not mend them. */
    private final Set<ServedVersion> hopeless =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    RoutedFiles(ModelRepository repository, Supplier<List<ServedModel>> models) {
        this.repository = repository;
        this.models = models;
    }

    /** Drops from the cache what has been idle for {@code life}, and then fetches what is routed. */
    void tend(Duration life) {
        for (ServedModel model : models.get()) {
            List<ServedVersion> routed = routedOf(model);
            model.versions().stream()
                    .filter(version -> !routed.contains(version))
                    .forEach(version -> version.restFiles(life));
        }
        repository.trimCache();
        fetchAll().ifPresent(failure -> {
            throw failure;
        });
    }

    /**
     * Returns once the routed files are here, or the store is up and has had its chance to give them. So an outage
     * holds back a server that could not answer, and one bad file does not. It ends when there are no models.
     */
    void await() {
        for (int tries = 0, chances = 2; chances > 0 && fetchAll().isPresent(); tries++) {
            try {
                repository.checkStore();
                chances--;
            } catch (PaddockException down) {
                if (tries % 60 == 0) {
                    LOG.warn("Not ready until the files of routed versions are here. {}", down.detail());
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** Returns the last failure that may pass. */
    private Optional<PaddockException> fetchAll() {
        PaddockException passing = null;
        for (ServedVersion version :
                models.get().stream().flatMap(model -> routedOf(model).stream()).toList()) {
            try {
                if (!hopeless.contains(version)) {
                    version.files().fetch();
                }
            } catch (PaddockException failure) {
                if (failure.code().fault() == ErrorCode.Fault.RESOURCE) {
                    passing = failure;
                } else {
                    hopeless.add(version);
                }
            }
        }
        return Optional.ofNullable(passing);
    }

    private static List<ServedVersion> routedOf(ServedModel model) {
        return model.routing().unloaded() ? List.of() : model.routed();
    }
}
