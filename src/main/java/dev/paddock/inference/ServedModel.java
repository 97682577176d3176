package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.Routing;
import dev.paddock.repository.StoredModel;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model's versions and routing at one moment, and the rules for which version answers. */
public final class ServedModel {
    private final StoredModel stored;
    private final List<ServedVersion> versions;
    private final Map<String, ServedVersion> byNumberOrAlias = new HashMap<>();
    private final @Nullable ServedVersion pinned;
    private final @Nullable ServedVersion canary;
    private final @Nullable ServedVersion shadow;
    private final Split canarySplit = new Split();
    private final ShadowTally shadowTally;

    ServedModel(StoredModel stored, List<ServedVersion> versions, @Nullable ServedModel before) {
        this.stored = stored;
        this.versions = List.copyOf(versions);
        Routing routing = stored.routing();
        versions.forEach(version -> byNumberOrAlias.put(Integer.toString(version.number()), version));
        routing.aliases().forEach((alias, number) -> byNumberOrAlias.compute(alias, (key, none) -> numbered(number)));
        this.pinned = routing.pin() == null ? null : numbered(routing.pin());
        this.canary =
                routing.canary() == null ? null : numbered(routing.canary().version());
        this.shadow =
                routing.shadow() == null ? null : numbered(routing.shadow().version());
        boolean sameShadow = before != null && Objects.equals(before.routing().shadow(), routing.shadow());
        this.shadowTally = before != null && sameShadow ? before.shadowTally : new ShadowTally();
    }

    public String name() {
        return stored.name();
    }

    /** Oldest first. */
    public List<ServedVersion> versions() {
        return versions;
    }

    public Routing routing() {
        return stored.routing();
    }

    public ShadowTally shadowTally() {
        return shadowTally;
    }

    /** The pinned version, or else the newest that is neither staged nor failed. It need not be in memory. */
    public Optional<ServedVersion> defaultVersion() {
        return pinned == null ? newestLive(Integer.MAX_VALUE) : Optional.of(pinned);
    }

    /** The version that a rollback would leave with all the traffic. */
    public Optional<ServedVersion> rollbackVersion() {
        return canary != null ? defaultVersion() : defaultVersion().flatMap(now -> newestLive(now.number() - 1));
    }

    /** The version with the number or alias that a request gave, or the default if it gave none. */
    public ServedVersion select(@Nullable String version) {
        if (version == null) {
            return defaultVersion().or(this::newestFailed).orElseThrow(this::noDefault);
        }
        ServedVersion found = byNumberOrAlias.get(version);
        if (found != null) {
            return found;
        }
        Set<String> aliases = routing().aliases().keySet();
        throw new PaddockException(
                ErrorCode.NOT_FOUND,
                "Model '%s' has no version '%s'.".formatted(name(), version),
                versions.isEmpty()
                        ? "Upload one."
                        : "Its versions are %s%s."
                                .formatted(numbers(), aliases.isEmpty() ? "" : ", and its aliases " + aliases));
    }

    /** Whether a request for this number or alias, or for none, has a version to go to. */
    boolean has(@Nullable String version) {
        return version == null ? defaultVersion().isPresent() : byNumberOrAlias.containsKey(version);
    }

    long revision() {
        return stored.revision();
    }

    /** As {@link #select}, except that the canary takes its share of the requests that name no version. */
    ServedVersion route(@Nullable String version) {
        Routing.Canary trial = routing().canary();
        if (version == null && trial != null && canary != null && canarySplit.picks(trial.weight())) {
            return canary.state() instanceof VersionState.Failed ? select(null) : canary;
        }
        return select(version);
    }

    /** A shadow is held against the default, and so not against the canary or itself. */
    boolean isReferenceForShadow(ServedVersion live) {
        return !live.equals(shadow) && defaultVersion().filter(live::equals).isPresent();
    }

    /** Lets the version that was answering go on for a default or canary that is not in memory yet. */
    void takeOverFrom(ServedModel before) {
        ServedVersion live = before.defaultVersion()
                .map(old -> Objects.requireNonNullElse(old.standIn(), old))
                .orElse(null);
        Stream.concat(defaultVersion().stream(), Stream.ofNullable(canary))
                .forEach(version -> version.letStandIn(version.equals(live) ? null : live));
    }

    Optional<ServedVersion> shadowVersion() {
        return Optional.ofNullable(shadow);
    }

    /** The version that would be the default with no pin, or that was before the version after {@code atMost}. */
    Optional<ServedVersion> newestLive(int atMost) {
        for (int i = versions.size() - 1; i >= 0; i--) {
            ServedVersion version = versions.get(i);
            // This snapshot's own flags, so that a request finds the old default or the new, and none between.
            boolean staged = stored.versions().get(i).staged();
            if (version.number() <= atMost && !staged && !(version.state() instanceof VersionState.Failed)) {
                return Optional.of(version);
            }
        }
        return Optional.empty();
    }

    /** The versions that should be warm before their first request, the default first. */
    List<ServedVersion> routed() {
        Set<ServedVersion> routed = new LinkedHashSet<>();
        defaultVersion().ifPresent(routed::add);
        versions.stream()
                .filter(version -> !routing().usesOf(version.number()).isEmpty())
                .forEach(routed::add);
        return List.copyOf(routed);
    }

    private @Nullable ServedVersion numbered(int number) {
        return versions.stream()
                .filter(version -> version.number() == number)
                .findAny()
                .orElse(null);
    }

    /** With no default, every version that is not staged has failed; the newest can at least say why. */
    private Optional<ServedVersion> newestFailed() {
        return versions.stream().filter(version -> !version.stored().staged()).reduce((older, newer) -> newer);
    }

    private PaddockException noDefault() {
        return versions.isEmpty()
                ? new PaddockException(
                        ErrorCode.NOT_FOUND, "Model '%s' has no versions left.".formatted(name()), "Upload one.")
                : new PaddockException(
                        ErrorCode.NOT_FOUND,
                        "Model '%s' has only staged versions.".formatted(name()),
                        "Ask for one of %s by its number, or promote one.".formatted(numbers()));
    }

    private List<Integer> numbers() {
        return versions.stream().map(ServedVersion::number).toList();
    }
}
