package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.StoredVersion;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A version in this server. Once it is retired it gives no more leases, and the last holder frees it. */
public final class ServedVersion {
    private static final Logger LOG = LoggerFactory.getLogger(ServedVersion.class);

    private final FileClaim files;
    private final AtomicBoolean retired = new AtomicBoolean();
    private final AtomicInteger holders = new AtomicInteger(1); // The registry's own hold. Zero is final.
    private volatile StoredVersion stored;
    private volatile VersionState state = new VersionState.Loading();

    ServedVersion(StoredVersion stored, FileClaim files) {
        this.stored = stored;
        this.files = files;
    }

    public StoredVersion stored() {
        return stored;
    }

    public VersionState state() {
        return state;
    }

    /** Its state, if it can answer. Only a {@link Lease} keeps the model open, so others may just describe it. */
    public VersionState.Ready requireReady() {
        VersionState now = state;
        if (now instanceof VersionState.Ready ready) {
            return ready;
        }
        if (now instanceof VersionState.Failed failed) {
            throw new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "The stored %s could not be loaded: %s"
                            .formatted(this, failed.cause().detail()),
                    failed.cause().remedy());
        }
        throw new PaddockException(
                ErrorCode.UNAVAILABLE, "The server is still loading %s.".formatted(this), "Try again shortly.");
    }

    @Override
    public String toString() {
        return "version %s of model '%s'".formatted(stored.number(), stored.model());
    }

    FileClaim files() {
        return files;
    }

    void become(VersionState next) {
        state = next;
    }

    void setStaged(boolean staged) {
        stored = stored.withStaged(staged);
    }

    boolean isRetired() {
        return retired.get();
    }

    Optional<Lease> tryLease() {
        if (retired.get() || holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            return Optional.empty();
        }
        return Optional.of(new Lease());
    }

    void retire() {
        if (retired.compareAndSet(false, true)) {
            if (state instanceof VersionState.Ready ready) {
                ready.listener().deleted();
            }
            release();
        }
    }

    private void release() {
        if (holders.decrementAndGet() > 0) {
            return;
        }
        try (files) {
            if (state instanceof VersionState.Ready ready) {
                ready.loaded().model().close();
            }
        } catch (RuntimeException failure) {
            // The last holder may be a request, whose answer this must not spoil.
            LOG.warn("Could not unload {}", this, failure);
        }
    }

    /** Keeps the version's model and files. It releases once, however often it is closed. */
    final class Lease implements AutoCloseable {
        private final AtomicBoolean closed = new AtomicBoolean();

        ServedVersion version() {
            return ServedVersion.this;
        }

        /** A second lease, for work that may outlive this one. It is given even if the version is retired. */
        Lease share() {
            holders.incrementAndGet();
            return new Lease();
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true)) {
                release();
            }
        }
    }
}
