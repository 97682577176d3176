package dev.paddock.inference;

import dev.paddock.engine.Tolerance;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.Routing;
import dev.paddock.repository.StoredModel;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes of routing. A version is loaded and warm before it is given traffic, and one that will not load gets none. */
public final class Rollouts {
    private static final Logger LOG = LoggerFactory.getLogger(Rollouts.class);

    /** It starts with a letter, so that it is never taken for a number. */
    private static final Pattern ALIAS = Pattern.compile("[A-Za-z][\\w.-]{0,63}");

    private static final int MAX_ALIASES = 100;

    private final ModelRegistry registry;

    public Rollouts(ModelRegistry registry) {
        this.registry = registry;
    }

    /** Makes a version the default. Newer ones become staged, and a pin moves to it. */
    public ServedVersion promote(String name, String numberOrAlias) {
        ServedVersion version = registry.latest(name).select(numberOrAlias);
        onceWarm(version, stored -> stored.promote(version.number()));
        LOG.info("Promoted {}", version);
        return version;
    }

    /** Takes back the last step: ends the canary if there is one, and otherwise promotes the default before this. */
    public ServedModel rollBack(String name) {
        ServedModel model = registry.latest(name);
        if (model.routing().canary() != null) {
            return endCanary(name);
        }
        ServedVersion earlier = model.rollbackVersion()
                .orElseThrow(() -> new PaddockException(
                        ErrorCode.IN_USE,
                        "Model '%s' has no canary, and no unstaged version before its default.".formatted(name),
                        "Promote the version that you want, or upload one."));
        ServedModel changed = onceWarm(earlier, stored -> stored.promote(earlier.number()));
        LOG.info("Rolled back to {}", earlier);
        return changed;
    }

    public ServedModel pin(String name, int number) {
        ServedVersion version = numbered(name, number);
        ServedModel changed =
                onceWarm(version, routed(routing -> routing.withPin(number).withoutTrialsOf(number)));
        LOG.info("Pinned {}", version);
        return changed;
    }

    public ServedModel unpin(String name) {
        // A version that will not load is passed over, as it would be with no pin.
        registry.latest(name)
                .newestLive(Integer.MAX_VALUE)
                .flatMap(registry::warm)
                .ifPresent(ServedVersion.Lease::close);
        return remove(name, "pin", routing -> routing.withPin(null));
    }

    public ServedModel alias(String name, String alias, int number) {
        if (!ALIAS.matcher(alias).matches()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "'%s' cannot be an alias.".formatted(alias),
                    "Start with a letter, and use up to 64 ASCII letters, digits, '_', '.' and '-'.");
        }
        ServedVersion version = numbered(name, number);
        ServedModel changed = onceWarm(version, routed(routing -> {
            Routing more = routing.withAlias(alias, number);
            if (more.aliases().size() > MAX_ALIASES) {
                throw new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "Model '%s' already has %s aliases, the most that it may.".formatted(name, MAX_ALIASES),
                        "Remove one.");
            }
            return more;
        }));
        LOG.info("Pointed alias '{}' at {}", alias, version);
        return changed;
    }

    public ServedModel removeAlias(String name, String alias) {
        return remove(name, "alias '%s'".formatted(alias), routing -> {
            if (!routing.aliases().containsKey(alias)) {
                throw new PaddockException(
                        ErrorCode.NOT_FOUND,
                        "Model '%s' has no alias '%s'.".formatted(name, alias),
                        "GET /api/models/%s lists its aliases.".formatted(name));
            }
            return routing.withAlias(alias, null);
        });
    }

    public ServedModel canary(String name, int number, double weight) {
        Routing.Canary canary = new Routing.Canary(number, requireShare("weight", weight));
        ServedVersion version = candidate(name, number, "canary");
        ServedModel changed = onceWarm(version, routed(routing -> routing.withCanary(canary)));
        LOG.info("Gave {} a canary weight of {}", version, weight);
        return changed;
    }

    public ServedModel endCanary(String name) {
        registry.latest(name).defaultVersion().flatMap(registry::warm).ifPresent(ServedVersion.Lease::close);
        return remove(name, "canary", routing -> routing.withCanary(null));
    }

    public ServedModel shadow(String name, int number, double share, Tolerance tolerance) {
        Routing.Shadow shadow = new Routing.Shadow(
                number,
                requireShare("share", share),
                tolerance.relative(),
                tolerance.absolute(),
                Instant.now().truncatedTo(ChronoUnit.MICROS));
        ServedVersion version = candidate(name, number, "shadow");
        ServedModel changed = onceWarm(version, routed(routing -> routing.withShadow(shadow)));
        LOG.info("Made {} the shadow of a share of {}", version, share);
        return changed;
    }

    public ServedModel endShadow(String name) {
        return remove(name, "shadow", routing -> routing.withShadow(null));
    }

    private ServedModel remove(String name, String what, UnaryOperator<Routing> removal) {
        ServedModel changed = registry.change(registry.model(name).name(), routed(removal));
        LOG.info("Removed the {} of model '{}'", what, name);
        return changed;
    }

    /** An unloaded model's routing can change without waking it. */
    private ServedModel onceWarm(ServedVersion version, UnaryOperator<StoredModel> change) {
        Optional<ServedVersion.Lease> lease = registry.warm(version);
        try {
            if (lease.isEmpty() && !version.isRetired() && !(version.state() instanceof VersionState.Unloaded)) {
                throw version.unavailable();
            }
            return registry.change(version, change);
        } finally {
            lease.ifPresent(ServedVersion.Lease::close);
        }
    }

    private ServedVersion numbered(String name, int number) {
        return registry.latest(name).select(Integer.toString(number));
    }

    /** A version to try against the default, which must be there and be another. */
    private ServedVersion candidate(String name, int number, String role) {
        ServedVersion version = numbered(name, number);
        Optional<ServedVersion> live = registry.model(name).defaultVersion();
        if (live.isEmpty()) {
            throw new PaddockException(
                    ErrorCode.IN_USE,
                    "Model '%s' has no default version to try a %s against.".formatted(name, role),
                    "Promote a version first.");
        }
        if (live.get().equals(version)) {
            throw new PaddockException(
                    ErrorCode.IN_USE,
                    "The %s is the default, so it cannot be the %s too.".formatted(version, role),
                    "Upload candidates with ?stage=true, or promote an earlier version first.");
        }
        return version;
    }

    private static UnaryOperator<StoredModel> routed(UnaryOperator<Routing> change) {
        return stored -> stored.with(change.apply(stored.routing()));
    }

    private static double requireShare(String key, double share) {
        if (!(share >= 0 && share <= 1)) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The %s cannot be %s.".formatted(key, share),
                    "Give a number from 0 to 1, such as 0.1 for a tenth of the requests.");
        }
        return share;
    }
}
