package dev.paddock.repository;

import static dev.paddock.repository.OpenRepository.ABC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two servers, with one database and one bucket, and no grace period to hide a race. */
class BucketStoreTest {
    private final FakeS3 s3 = new FakeS3();

    @TempDir
    Path root;

    private OpenRepository one;
    private OpenRepository other;

    @BeforeEach
    void open() throws IOException {
        DatabaseSettings database = FakeS3.sharedDatabase();
        one = OpenRepository.at(root.resolve("one"), database, s3.settings(Duration.ZERO));
        other = OpenRepository.at(root.resolve("other"), database, s3.settings(Duration.ZERO));
    }

    @AfterEach
    void close() throws IOException {
        one.close();
        other.close();
        s3.close();
    }

    @Test
    void aLargeFileGoesInPartsAndAnEmptyOneWhole() throws IOException {
        String large = "0123456".repeat(Bucket.PART_BYTES / 7 + 10);
        one.add("large", large);
        one.add("empty", "");

        assertThat(s3.parts).hasValue(2);
        assertThat(other.read("large").equals(large)).isTrue();
        assertThat(other.read("empty")).isEmpty();
    }

    @Test
    void anUploadsClaimHoldsOffAnotherServersCollection() throws IOException {
        one.add("old", "abc");
        one.delete("old");
        try (FileClaim files = one.receive("abc")) {
            ModelRepository.DurableVersion stored = one.store("new", files);
            assertThat(other.repository().collect()).isZero();
            one.repository().add(stored);
        }
        assertThat(other.repository().collect()).isZero();
        assertThat(other.read("new")).isEqualTo("abc");
    }

    @Test
    void anUploadCannotSlipInUnderADeletion() throws IOException {
        one.add("old", "abc");
        one.delete("old");
        CompletableFuture<Void> upload = new CompletableFuture<>();
        s3.duringDelete = () -> {
            try {
                one.add("new", "abc");
                upload.complete(null);
            } catch (PaddockException refusal) {
                upload.completeExceptionally(refusal);
            }
        };

        assertThat(other.repository().collect()).isEqualTo(1);

        assertThatThrownBy(upload::join).hasMessageContaining("just being deleted");
        one.add("new", "abc");
        assertThat(other.read("new")).isEqualTo("abc");
    }

    @Test
    void whatADeadUploadStoredIsCollectedAndTheUploadCannotComeBack() {
        try (FileClaim files = one.receive("abc")) {
            ModelRepository.DurableVersion stored = one.store("m", files);
            other.age(25);

            assertThat(other.repository().collect()).isEqualTo(1);

            assertThat(s3.objects).isEmpty();
            assertThatThrownBy(() -> one.repository().add(stored)).hasMessageContaining("given up");
            assertThat(one.repository().revisions()).isEmpty();
        }
    }

    @Test
    void aDeletionThatFailedIsTakenUpLater() {
        one.add("m", "abc");
        one.delete("m");
        s3.refusal = 403;
        assertThatThrownBy(other.repository()::collect).hasMessageContaining("store of files failed");
        s3.refusal = 0;
        other.age(1);
        assertThat(other.repository().collect()).isEqualTo(1);
    }

    @Test
    void aNewDatabaseDeletesNothingFromTheBucket() throws IOException {
        one.add("m", "abc");
        try (OpenRepository fresh =
                OpenRepository.at(root.resolve("new"), FakeS3.sharedDatabase(), s3.settings(Duration.ZERO))) {
            assertThat(fresh.repository().collect()).isZero();
        }
        assertThat(s3.objects).containsOnlyKeys(ABC);
    }

    @Test
    void aDamagedCopyIsFetchedAgainAndADamagedObjectIsMendedByAnUpload() throws IOException {
        one.add("m", "abc");
        Files.writeString(root.resolve("one/cache/" + ABC), "abd");
        assertThat(one.read("m")).isEqualTo("abc");

        s3.objects.put(ABC, new byte[3]);
        assertThatThrownBy(() -> other.read("m")).hasMessageContaining("missing or damaged");
        assertThat(root.resolve("other/cache")).isEmptyDirectory();

        one.add("again", "abc");
        assertThat(other.read("m")).isEqualTo("abc");
    }

    @Test
    void aDownloadThatIsCutShortIsAnOutageAndNotDamage() {
        one.add("m", "abcdef");
        s3.cutsDownloads = true;
        assertThatThrownBy(() -> other.read("m")).hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE);
    }

    @Test
    void aRefusalStoresNothingStopsAStartAndShowsNoKey() {
        s3.refusal = 403;
        assertThatThrownBy(() -> one.add("m", "abc"))
                .hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE)
                .hasMessageContaining("Not with ***")
                .hasNoCause();
        assertThat(other.repository().revisions()).isEmpty();
        assertThatThrownBy(() ->
                        OpenRepository.at(root.resolve("new"), FakeS3.sharedDatabase(), s3.settings(Duration.ZERO)))
                .hasMessageContaining("The bucket 'models' cannot be listed")
                .hasMessageNotContaining(FakeS3.SECRET)
                .hasNoCause();
        assertThat(s3.settings(Duration.ZERO).toString()).doesNotContain(FakeS3.SECRET);
    }
}
