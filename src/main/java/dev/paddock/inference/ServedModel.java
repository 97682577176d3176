package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model's versions at one moment, oldest first, and the rule for which of them answers. */
public record ServedModel(String name, List<ServedVersion> versions) {
    public ServedModel {
        versions = List.copyOf(versions);
    }

    /**
     * The newest version that is neither staged nor failed. One that is still loading counts, so that an older one
     * does not answer in its place just after a restart.
     */
    public Optional<ServedVersion> defaultVersion() {
        for (int i = versions.size() - 1; i >= 0; i--) {
            ServedVersion version = versions.get(i);
            if (!version.stored().staged() && !(version.state() instanceof VersionState.Failed)) {
                return Optional.of(version);
            }
        }
        return Optional.empty();
    }

    /** The version with the number that a request gave, or the default if it gave none. */
    public ServedVersion select(@Nullable String number) {
        if (number == null) {
            return defaultVersion().or(this::newestFailed).orElseThrow(this::noDefault);
        }
        for (ServedVersion version : versions) {
            if (Integer.toString(version.stored().number()).equals(number)) {
                return version;
            }
        }
        throw new PaddockException(
                ErrorCode.NOT_FOUND,
                "Model '%s' has no version '%s'.".formatted(name, number),
                versions.isEmpty() ? "Upload one." : "Its versions are %s.".formatted(numbers()));
    }

    ServedModel with(ServedVersion newest) {
        return new ServedModel(
                name, Stream.concat(versions.stream(), Stream.of(newest)).toList());
    }

    ServedModel without(ServedVersion deleted) {
        return new ServedModel(
                name,
                versions.stream().filter(version -> !version.equals(deleted)).toList());
    }

    /** With no default, every version that is not staged has failed; the newest can at least say why. */
    private Optional<ServedVersion> newestFailed() {
        return versions.stream().filter(version -> !version.stored().staged()).reduce((older, newer) -> newer);
    }

    private PaddockException noDefault() {
        return versions.isEmpty()
                ? new PaddockException(
                        ErrorCode.NOT_FOUND, "Model '%s' has no versions left.".formatted(name), "Upload one.")
                : new PaddockException(
                        ErrorCode.NOT_FOUND,
                        "Model '%s' has only staged versions.".formatted(name),
                        "Ask for one of %s by its number, or promote one.".formatted(numbers()));
    }

    private List<Integer> numbers() {
        return versions.stream().map(version -> version.stored().number()).toList();
    }
}
