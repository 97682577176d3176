package dev.paddock.inference;

import dev.paddock.error.PaddockException;

/** A stored version is {@code Loading} only while the server starts, and then becomes one of the others for good. */
public sealed interface VersionState {
    /** Stored by an earlier server, and waiting for its turn to load. */
    record Loading() implements VersionState {}

    /** Answering requests. */
    record Ready(WarmModel loaded, VersionListener listener) implements VersionState {}

    /** Stored, but it would not load. The next start tries again. */
    record Failed(PaddockException cause) implements VersionState {}
}
