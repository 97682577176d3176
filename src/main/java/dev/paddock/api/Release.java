package dev.paddock.api;

import java.util.Objects;

/** Which Paddock this is. */
public final class Release {
    private Release() {}

    /** From the jar's manifest. Classes outside a jar have no version. */
    public static String version() {
        return Objects.requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "unreleased");
    }
}
