package dev.paddock.repository;

import java.util.List;

/**
 * The desired state of one model.
 *
 * @param revision the repository's at the model's last change
 * @param versions oldest first
 */
public record StoredModel(String name, long revision, List<StoredVersion> versions, Routing routing) {
    public StoredModel {
        versions = List.copyOf(versions);
    }

    public StoredModel with(Routing changed) {
        return new StoredModel(name, revision, versions, changed);
    }

    public StoredModel without(int number) {
        return new StoredModel(
                name,
                revision,
                versions.stream().filter(version -> version.number() != number).toList(),
                routing);
    }

    /** Leaves a version the newest that is not staged, and moves any pin to it. */
    public StoredModel promote(int number) {
        List<StoredVersion> restaged = versions.stream()
                .map(version -> version.number() < number ? version : version.withStaged(version.number() > number))
                .toList();
        Routing moved = routing.pin() == null ? routing : routing.withPin(number);
        return new StoredModel(name, revision, restaged, moved.withoutTrialsOf(number));
    }
}
