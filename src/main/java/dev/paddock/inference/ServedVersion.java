package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.StoredVersion;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A version in this server: in memory or not, and the leases that keep it there. A lease on a ready version takes no
 * lock; every change of state takes this object's.
 */
public final class ServedVersion {
    private static final Logger LOG = LoggerFactory.getLogger(ServedVersion.class);
    private static final int NOT_IN_MEMORY = -1;
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final FileClaim files;
    private final VersionListener listener;
    private final AtomicInteger leases = new AtomicInteger(NOT_IN_MEMORY);
    private volatile StoredVersion stored;
    private volatile VersionState state = new VersionState.Idle();
    private volatile @Nullable VersionFacts facts;
    private volatile @Nullable ServedVersion standIn;
    private volatile long lastUsed;
    private volatile boolean suspended;
    private volatile boolean retired;
    private boolean beingLoaded;
    private int waiters;
    private @Nullable PaddockException setback;
    private long setbackAt;

    ServedVersion(StoredVersion stored, FileClaim files, VersionListener listener) {
        this.stored = stored;
        this.files = files;
        this.listener = listener;
    }

    public StoredVersion stored() {
        return stored;
    }

    public int number() {
        return stored.number();
    }

    public VersionState state() {
        return suspended ? new VersionState.Unloaded() : state;
    }

    /** Nothing until this server has loaded it once. */
    public Optional<VersionFacts> facts() {
        // A model's placement changes if its GPU fails.
        return state instanceof VersionState.Ready ready
                ? Optional.of(VersionFacts.of(ready.loaded()))
                : Optional.ofNullable(facts);
    }

    /** For the holder of a {@link Lease}, without which the version may leave memory at any moment. */
    public VersionState.Ready requireReady() {
        if (state instanceof VersionState.Ready ready) {
            VersionListener own = listener.forThisRequest();
            return own.equals(listener) ? ready : new VersionState.Ready(ready.loaded(), own);
        }
        throw unavailable();
    }

    @Override
    public String toString() {
        return "version %s of model '%s'".formatted(stored.number(), stored.model());
    }

    FileClaim files() {
        return files;
    }

    VersionListener listener() {
        return listener;
    }

    long lastUsed() {
        return lastUsed;
    }

    boolean isRetired() {
        return retired;
    }

    boolean isInMemory() {
        return state instanceof VersionState.Ready;
    }

    /** The version that answers in this one's place until it has loaded, if any. */
    @Nullable
    ServedVersion standIn() {
        return standIn;
    }

    synchronized void letStandIn(@Nullable ServedVersion previous) {
        standIn = isInMemory() ? null : previous;
    }

    synchronized void follow(StoredVersion desired, boolean unloaded) {
        stored = desired;
        suspended = unloaded;
        if (unloaded) {
            leave();
        }
    }

    /** Gives no more leases. The last holder frees the model and the files. */
    synchronized void retire() {
        retired = true;
        leave();
    }

    /** Marks an idle version as loading, unless a load has only just failed. Whoever gets true must see to the load. */
    synchronized boolean want() {
        boolean resting = setback != null && System.nanoTime() - setbackAt < RETRY_NANOS;
        if (isUnwanted() || resting || !(state instanceof VersionState.Idle)) {
            return false;
        }
        state = new VersionState.Loading();
        return true;
    }

    synchronized void forgetFailure() {
        setback = null;
        if (state instanceof VersionState.Failed) {
            state = new VersionState.Idle();
        }
    }

    /** Whoever gets true must call {@link #loaded} or {@link #couldNotLoad}. The files stay until then. */
    synchronized boolean beginLoad() {
        if (beingLoaded || !(state instanceof VersionState.Loading)) {
            return false;
        }
        beingLoaded = true;
        return true;
    }

    synchronized void loaded(WarmModel model) {
        VersionFacts found = VersionFacts.of(model);
        facts = found;
        standIn = null;
        setback = null;
        lastUsed = System.nanoTime();
        listener.loaded(found);
        state = new VersionState.Ready(model, listener);
        leases.set(0);
        endLoad();
    }

    /** After a passing failure the version is idle again, so that a later request tries anew. */
    synchronized void couldNotLoad(PaddockException cause, boolean passing) {
        setback = cause;
        setbackAt = System.nanoTime();
        state = passing ? new VersionState.Idle() : new VersionState.Failed(cause);
        endLoad();
    }

    /** Leaves a version that was to be loaded, and that nobody waits for, to its first request. */
    synchronized void putOff() {
        if (!beingLoaded && waiters == 0 && state instanceof VersionState.Loading) {
            state = new VersionState.Idle();
        }
    }

    Optional<Lease> tryLease() {
        if (isUnwanted() || leases.getAndUpdate(count -> count < 0 ? count : count + 1) < 0) {
            return Optional.empty();
        }
        lastUsed = System.nanoTime();
        return Optional.of(new Lease());
    }

    /**
     * Waits for a load, which {@code startLoad} is told to begin if none is under way. The version cannot be evicted
     * between the end of the load and the lease.
     */
    synchronized Optional<Lease> awaitLease(Runnable startLoad, long patienceNanos) throws InterruptedException {
        waiters++;
        try {
            if (want() || (state instanceof VersionState.Loading && !beingLoaded && waiters == 1)) {
                startLoad.run();
            }
            awaitLoad(patienceNanos);
            return tryLease();
        } finally {
            waiters--;
        }
    }

    synchronized void awaitLoad(long patienceNanos) throws InterruptedException {
        long start = System.nanoTime();
        long left = patienceNanos;
        while (state instanceof VersionState.Loading && !isUnwanted() && left > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
            left = patienceNanos - (System.nanoTime() - start);
        }
    }

    /** Frees the model's memory, unless it is in use. */
    synchronized boolean tryUnload() {
        if ((waiters > 0 && !isUnwanted())
                || !(state instanceof VersionState.Ready ready)
                || !leases.compareAndSet(0, NOT_IN_MEMORY)) {
            return false;
        }
        state = new VersionState.Idle();
        listener.unloaded();
        try {
            ready.loaded().model().close();
        } catch (RuntimeException failure) {
            // The last holder may be a request, whose answer this must not spoil.
            LOG.warn("Could not unload {}", this, failure);
        }
        return true;
    }

    /** Lets a cache drop its files, unless it is in memory, on its way there, or was used within {@code life}. */
    synchronized void restFiles(Duration life) {
        boolean recent = facts != null && System.nanoTime() - lastUsed < life.toNanos();
        if (!recent && !isInMemory() && !(state instanceof VersionState.Loading)) {
            files.rest();
        }
    }

    /** Why it gave no lease. */
    synchronized PaddockException unavailable() {
        if (suspended) {
            return new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "Model '%s' has been unloaded.".formatted(stored.model()),
                    "Load it with POST /v2/repository/models/%s/load.".formatted(stored.model()));
        }
        if (setback != null && !(state instanceof VersionState.Loading)) {
            return new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "The stored %s could not be loaded: %s".formatted(this, setback.detail()),
                    setback.remedy());
        }
        return new PaddockException(
                ErrorCode.UNAVAILABLE, "The server is still loading %s.".formatted(this), "Try again shortly.");
    }

    private boolean isUnwanted() {
        return retired || suspended;
    }

    private void endLoad() {
        beingLoaded = false;
        notifyAll();
        leave();
    }

    /** Frees what an unloaded or retired version no longer needs. The last lease or load to end calls it again. */
    private synchronized void leave() {
        if (!isUnwanted()) {
            return;
        }
        notifyAll();
        if (beingLoaded) {
            return;
        }
        if (state instanceof VersionState.Loading) {
            state = new VersionState.Idle();
        }
        tryUnload();
        if (retired && !isInMemory()) {
            files.close();
        }
    }

    /** Keeps the version's model and files. It releases once, however often it is closed. */
    public final class Lease implements AutoCloseable {
        private final AtomicBoolean closed = new AtomicBoolean();

        private Lease() {}

        public ServedVersion version() {
            return ServedVersion.this;
        }

        /** A second lease, for work that may outlive this one. It is given even if the version is retired. */
        public Lease share() {
            leases.incrementAndGet();
            return new Lease();
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true) && leases.decrementAndGet() == 0 && isUnwanted()) {
                leave();
            }
        }
    }
}
