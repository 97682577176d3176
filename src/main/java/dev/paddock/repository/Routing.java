package dev.paddock.repository;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which of a model's versions get its traffic, by their numbers.
 *
 * @param pin the default, whatever is uploaded later; null leaves that to the newest version that is not staged
 * @param unloaded whether the model is kept out of memory, and refuses requests
 */
public record Routing(
        @Nullable Integer pin,
        Map<String, Integer> aliases,
        @Nullable Canary canary,
        @Nullable Shadow shadow,
        boolean unloaded) {
    public Routing {
        aliases = Collections.unmodifiableMap(new TreeMap<>(aliases));
    }

    public Routing withPin(@Nullable Integer version) {
        return new Routing(version, aliases, canary, shadow, unloaded);
    }

    /** A null version removes the alias. */
    public Routing withAlias(String alias, @Nullable Integer version) {
        Map<String, Integer> changed = new TreeMap<>(aliases);
        changed.compute(alias, (name, before) -> version);
        return new Routing(pin, changed, canary, shadow, unloaded);
    }

    public Routing withCanary(@Nullable Canary chosen) {
        return new Routing(pin, aliases, chosen, shadow, unloaded);
    }

    public Routing withShadow(@Nullable Shadow chosen) {
        return new Routing(pin, aliases, canary, chosen, unloaded);
    }

    public Routing withUnloaded(boolean now) {
        return new Routing(pin, aliases, canary, shadow, now);
    }

    /** Ends the canary and the shadow of a version that has become the default. */
    public Routing withoutTrialsOf(int version) {
        return withCanary(canary != null && canary.version() == version ? null : canary)
                .withShadow(shadow != null && shadow.version() == version ? null : shadow);
    }

    /** What names a version, in words. */
    public List<String> usesOf(int version) {
        List<String> uses = new ArrayList<>();
        if (pin != null && pin == version) {
            uses.add("the pin");
        }
        aliases.forEach((alias, named) -> {
            if (named == version) {
                uses.add("the alias '%s'".formatted(alias));
            }
        });
        if (canary != null && canary.version() == version) {
            uses.add("the canary");
        }
        if (shadow != null && shadow.version() == version) {
            uses.add("the shadow");
        }
        return uses;
    }

    /** A version that answers a share, from 0 to 1, of the requests that name none. */
    public record Canary(int version, double weight) {}

    /** A version that runs copies of a share of the requests that name none, and whose answers go to nobody. */
    public record Shadow(int version, double share, double rtol, double atol, Instant since) {}
}
