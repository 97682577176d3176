package dev.paddock.repository;

import static dev.paddock.repository.OpenRepository.ABC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.flywaydb.core.api.MigrationVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupsTest {
    private static final StorageSettings FOLDER = StorageSettings.inFolder(Duration.ofHours(1));

    @TempDir
    Path root;

    @Test
    void aRunningFolderGoesToADatabaseAndABucketAndBack() throws IOException {
        Optional<StoredModel> original;
        try (OpenRepository server = OpenRepository.at(root.resolve("data"), Duration.ZERO)) {
            server.add("m", "abc");
            server.add("m", "other");
            server.add("gone", "deleted");
            server.delete("gone");
            Routing routing = new Routing(
                    1,
                    Map.of("stable", 1),
                    new Routing.Canary(2, 0.1),
                    new Routing.Shadow(2, 1, 1e-4, 1e-5, Instant.ofEpochSecond(1000, 1000)),
                    false);
            original = server.repository().change("m", model -> model.with(routing));
            assertThat(inFolder("data").backUp(root.resolve("first"))).isEqualTo(new Backups.Outcome(2, 8, List.of()));
        }
        try (FakeS3 s3 = new FakeS3()) {
            Backups shared = new Backups(root.resolve("replica"), FakeS3.sharedDatabase(), s3.settings(Duration.ZERO));
            shared.restore(root.resolve("first"));
            assertThat(s3.objects).hasSize(2);
            shared.backUp(root.resolve("second"));
        }
        inFolder("restored").restore(root.resolve("second"));

        try (OpenRepository server = OpenRepository.at(root.resolve("restored"), Duration.ZERO)) {
            assertThat(server.repository().model("m"))
                    .usingRecursiveComparison()
                    .isEqualTo(original);
            assertThat(server.read("m")).isEqualTo("abc");
            server.add("m", "third");
            assertThat(server.repository().model("m").orElseThrow().versions())
                    .extracting(StoredVersion::number)
                    .containsExactly(1, 2, 3);
        }
    }

    @Test
    void aBackupTakenAmidChangesHasWhatWasAcknowledgedBeforeIt() throws IOException {
        try (OpenRepository server = OpenRepository.at(root.resolve("data"), Duration.ZERO)) {
            AtomicInteger acknowledged = new AtomicInteger();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                for (int i = 1; i <= 60; i++) {
                    server.add("m", "content " + i);
                    acknowledged.set(i);
                }
            });
            for (int i = 0; i < 4; i++) {
                int before = acknowledged.get();
                Backups.Outcome outcome = inFolder("data").backUp(root.resolve("backup " + i));
                assertThat(outcome.versions()).isGreaterThanOrEqualTo(before);
                assertThat(outcome.damaged()).isEmpty();
            }
            writer.join();
        }
    }

    @Test
    void aDamagedFileIsNamedAndCostsOnlyItsVersion() throws IOException {
        try (OpenRepository server = OpenRepository.at(root.resolve("data"), Duration.ZERO)) {
            server.add("bad", "abc");
            server.add("good", "other");
        }
        inFolder("data").backUp(root.resolve("backup"));
        Files.writeString(root.resolve("backup/files/" + ABC), "abd");
        Files.writeString(root.resolve("data/files/" + ABC), "abd");

        assertThat(inFolder("data").backUp(root.resolve("later")).damaged()).containsExactly("bad:1");
        assertThat(inFolder("restored").restore(root.resolve("backup")).damaged())
                .containsExactly("bad:1");

        assertThat(root.resolve("restored/files").toFile().list()).hasSize(1).doesNotContain(ABC);
        try (OpenRepository server = OpenRepository.at(root.resolve("restored"), Duration.ZERO)) {
            assertThat(server.read("good")).isEqualTo("other");
        }
    }

    @Test
    void nothingIsOverwrittenAndHalfABackupIsNotRestored() throws IOException {
        try (OpenRepository server = OpenRepository.at(root.resolve("data"), Duration.ZERO)) {
            server.add("m", "abc");
        }
        Backups backups = inFolder("data");
        backups.backUp(root.resolve("backup"));

        assertThatThrownBy(() -> backups.backUp(root.resolve("backup"))).hasMessageContaining("is not empty");
        assertThatThrownBy(() -> backups.restore(root.resolve("backup"))).hasMessageContaining("has been used");
        assertThatThrownBy(() -> inFolder("typo").backUp(root.resolve("empty"))).hasMessageContaining("no database");
        assertThatThrownBy(() -> inFolder("new").restore(root.resolve("empty"))).hasMessageContaining("not a finished");
    }

    @Test
    void anEarlierSchemaIsBackedUpAsItIsAndUpgradedByTheRestore() throws IOException {
        DatabaseSettings settings = FakeS3.sharedDatabase();
        try (Database earlier = Database.connect(settings)) {
            earlier.migrate(MigrationVersion.fromVersion("2"));
            earlier.sql("INSERT INTO model (name, last_version) VALUES ('m', 6)")
                    .update();

            new Backups(root.resolve("data"), settings, FOLDER).backUp(root.resolve("backup"));

            assertThat(earlier.knownSchema()).contains(MigrationVersion.fromVersion("2"));
        }
        inFolder("restored").restore(root.resolve("backup"));
        try (OpenRepository server = OpenRepository.at(root.resolve("restored"), Duration.ZERO)) {
            server.add("m", "abc");
            assertThat(server.repository()
                            .model("m")
                            .orElseThrow()
                            .versions()
                            .get(0)
                            .number())
                    .isEqualTo(7);
        }
    }

    private Backups inFolder(String name) {
        return new Backups(root.resolve(name), DatabaseSettings.EMBEDDED, FOLDER);
    }
}
