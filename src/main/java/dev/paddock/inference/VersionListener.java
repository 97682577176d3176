package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.RunListener;

/** Follows one version, through all its loads. Requests under way still report after it is deleted. */
public interface VersionListener extends RunListener {
    @Override
    default void ran(long queuedNanos, long computeNanos) {}

    default void answered(long totalNanos) {}

    default void failed(ErrorCode code) {}

    default void loaded(VersionFacts facts) {}

    default void unloaded() {}

    /** A copy of a live request, sent to this version as a shadow, has ended. */
    default void shadowed(ShadowTally.Result result) {}

    /** Called before another version can take this one's name and number. */
    default void deleted() {}

    /** The listener for the request that the calling thread serves, which may be told of it on other threads. */
    default VersionListener forThisRequest() {
        return this;
    }

    /** Makes the listener of each version. */
    @FunctionalInterface
    interface Factory {
        Factory NONE = version -> new VersionListener() {};

        VersionListener listenTo(StoredVersion version);

        /** Called after its versions' listeners have been told. */
        default void modelDeleted(String name) {}
    }
}
