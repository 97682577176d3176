package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.RunListener;

/** Follows one version from the moment that it is ready. Requests under way still report after it is deleted. */
public interface VersionListener extends RunListener {
    void answered(long totalNanos);

    void failed(ErrorCode code);

    /** Called before another version can take this one's name and number. */
    void deleted();

    /** Makes the listener of each version. */
    @FunctionalInterface
    interface Factory {
        VersionListener listenTo(StoredVersion version, WarmModel loaded);
    }
}
