package dev.paddock.inference;

import dev.paddock.error.PaddockException;
import java.util.Locale;

/** Where a stored version stands in this server. */
public sealed interface VersionState {
    /** Whether a request would be answered, if perhaps after a load. */
    default boolean answers() {
        return this instanceof Ready || this instanceof Idle;
    }

    /** As the routes and meters spell it. */
    default String word() {
        return getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    /** Not in memory. The next request loads it. */
    record Idle() implements VersionState {}

    /** Being loaded and warmed, or waiting for its turn. Requests for it wait too. */
    record Loading() implements VersionState {}

    /** In memory and warm. It stays so for as long as anyone holds a lease. */
    record Ready(WarmModel loaded, VersionListener listener) implements VersionState {}

    /** Its model was unloaded on request, and refuses requests until it is loaded on request. */
    record Unloaded() implements VersionState {}

    /** It would not load. The next start, or a request to load its model, tries again. */
    record Failed(PaddockException cause) implements VersionState {}
}
