package dev.paddock.inference;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.StoredFile;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which versions are in memory. It loads them as they are asked for, and unloads the least recently used to keep each
 * device within its budget. A version in use is never unloaded, so the budget can be passed for a while.
 */
final class Residency implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Residency.class);
    private static final int LOADS_ON_DEMAND = 2;
    private static final int TRIM_SECONDS = 5;

    private final ModelLoader loader;
    private final LoadLimits limits;
    private final Supplier<Stream<ServedVersion>> versions;
    private final Semaphore waiting;
    private final ScheduledExecutorService onDemand =
            Executors.newScheduledThreadPool(LOADS_ON_DEMAND, daemons("paddock-loader"));

    /** Loads that nobody waits for have a thread of their own, so that they hold up no request. */
    private final ExecutorService inAdvance = Executors.newSingleThreadExecutor(daemons("paddock-preloader"));

    Residency(ModelLoader loader, LoadLimits limits, Supplier<Stream<ServedVersion>> versions) {
        this.loader = loader;
        this.limits = limits;
        this.versions = versions;
        this.waiting = new Semaphore(limits.waiters());
        var unused = onDemand.scheduleWithFixedDelay(this::trimSafely, TRIM_SECONDS, TRIM_SECONDS, TimeUnit.SECONDS);
    }

    /** A lease, after a load if need be. There is one load, however many requests wait for it. */
    Optional<ServedVersion.Lease> lease(ServedVersion version) {
        Optional<ServedVersion.Lease> ready = version.tryLease();
        if (ready.isPresent()) {
            return ready;
        }
        if (!waiting.tryAcquire()) {
            throw new PaddockException(
                    ErrorCode.OVERLOADED, "Too many requests are waiting for models to load.", "Try again shortly.");
        }
        try {
            return version.awaitLease(
                    () -> onDemand.execute(() -> load(version)),
                    limits.patience().toNanos());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw stopping();
        } catch (RejectedExecutionException closed) {
            throw stopping();
        } finally {
            waiting.release();
        }
    }

    /** Loads an idle version in the background. */
    void prepare(ServedVersion version) {
        if (version.want()) {
            try {
                inAdvance.execute(() -> load(version));
            } catch (RejectedExecutionException closed) {
                version.putOff();
            }
        }
    }

    /** Loads the versions that are waiting, on the calling thread: defaults first, and as far as the budget goes. */
    void loadAtStart(List<ServedModel> models) {
        for (ServedModel model : models) {
            // When the default fails, an older version becomes it.
            Set<ServedVersion> tried = new HashSet<>();
            while (model.defaultVersion().filter(tried::add).isPresent()) {
                model.defaultVersion().ifPresent(this::loadIfRoom);
            }
        }
        versions.get()
                .filter(version -> version.state() instanceof VersionState.Loading)
                .forEach(this::loadIfRoom);
    }

    /** Loads and warms files that are not yet a version, on the calling thread. */
    WarmModel loadNew(FileClaim files, Settings settings) {
        makeRoom("cpu", files.files().stream().mapToLong(StoredFile::size).sum());
        return read(files, settings);
    }

    /** Brings each device back within its budget, as far as its versions are idle. The latest used stays. */
    void trim() {
        inMemory().stream()
                .flatMap(resident -> resident.devices().stream())
                .distinct()
                .forEach(device -> makeRoom(device, 0));
    }

    long bytesOn(String device) {
        return on(device).stream().mapToLong(Resident::bytes).sum();
    }

    long budgetOf(String device) {
        return limits.budget().applyAsLong(device);
    }

    @Override
    public void close() {
        // No interrupt: it would close a file under a load, which would then pass for damaged.
        onDemand.shutdown();
        inAdvance.shutdown();
    }

    static void logLoad(ServedVersion version, WarmModel loaded) {
        LOG.info(
                "Loaded {} in {} ms{}",
                version,
                loaded.loadTime().toMillis(),
                loaded.whyCold()
                        .map(why -> ", without a warm-up run: " + Printable.line(why))
                        .orElse(""));
    }

    static PaddockException stopping() {
        return new PaddockException(ErrorCode.UNAVAILABLE, "The server is stopping.", "Try again once it is back.");
    }

    /** An executor never again runs a task that has thrown. */
    private void trimSafely() {
        try {
            trim();
        } catch (RuntimeException | OutOfMemoryError failure) {
            LOG.warn("Could not look for idle versions", failure);
        }
    }

    private void loadIfRoom(ServedVersion version) {
        String device = likelyDevices(version).get(0);
        long held = bytesOn(device);
        if (held > 0 && held + likelyBytes(version) > budgetOf(device)) {
            version.putOff();
            return;
        }
        var unused = version.want();
        load(version);
        try {
            // A request may have begun the load first.
            version.awaitLoad(Long.MAX_VALUE);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private WarmModel read(FileClaim files, Settings settings) {
        return WarmModel.load(() -> loader.load(files.modelFiles(), settings), settings);
    }

    private void load(ServedVersion version) {
        if (!version.beginLoad()) {
            return;
        }
        try {
            likelyDevices(version).forEach(device -> makeRoom(device, likelyBytes(version)));
            WarmModel loaded = read(version.files(), version.stored().requireSettings());
            logLoad(version, loaded);
            version.loaded(loaded);
        } catch (PaddockException refusal) {
            LOG.error("Could not load {}: {}", version, Printable.line(refusal.getMessage()));
            // What fitted once will fit again when others let go of their memory.
            boolean fittedBefore =
                    refusal.code() == ErrorCode.TOO_LARGE && version.facts().isPresent();
            version.couldNotLoad(refusal, fittedBefore || refusal.code().fault() == ErrorCode.Fault.RESOURCE);
        } catch (RuntimeException | Error fault) {
            LOG.error("Could not load {}", version, fault);
            version.couldNotLoad(
                    new PaddockException(
                            ErrorCode.INTERNAL,
                            "Loading failed with %s.".formatted(fault.getClass().getSimpleName()),
                            "See the server's log, or upload the model again.",
                            fault),
                    fault instanceof OutOfMemoryError);
        }
        trim();
    }

    private synchronized void makeRoom(String device, long needed) {
        List<Resident> residents = on(device);
        long excess = residents.stream().mapToLong(Resident::bytes).sum() + needed - budgetOf(device);
        // A model that is larger than the whole budget still serves, alone.
        int candidates = needed > 0 ? residents.size() : residents.size() - 1;
        for (int i = 0; i < candidates && excess > 0; i++) {
            Resident resident = residents.get(i);
            if (resident.version().tryUnload()) {
                excess -= resident.bytes();
                LOG.info("Unloaded idle {} to keep {} within its budget", resident.version(), device);
            }
        }
    }

    /** Least recently used first. */
    private List<Resident> on(String device) {
        return inMemory().stream()
                .filter(resident -> resident.devices().contains(device))
                .sorted(Comparator.comparingLong(Resident::lastUsed))
                .toList();
    }

    private List<Resident> inMemory() {
        return versions.get()
                .filter(ServedVersion::isInMemory)
                .map(version -> new Resident(version, likelyDevices(version), likelyBytes(version), version.lastUsed()))
                .toList();
    }

    private static List<String> likelyDevices(ServedVersion version) {
        return version.facts()
                .map(facts -> facts.placement().devices())
                .filter(devices -> !devices.isEmpty())
                .orElse(List.of("cpu"));
    }

    private static long likelyBytes(ServedVersion version) {
        return version.facts()
                .map(VersionFacts::memoryBytes)
                .orElseGet(() -> version.stored().sizeBytes());
    }

    static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** A version as it was at one moment, since requests change its time of use while a list is sorted. */
    private record Resident(ServedVersion version, List<String> devices, long bytes, long lastUsed) {}
}
