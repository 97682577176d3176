package dev.paddock.repository;

import static dev.paddock.repository.OpenRepository.ABC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest {
    private static final Duration GRACE = Duration.ofHours(5);

    @TempDir
    Path root;

    private OpenRepository server;

    @BeforeEach
    void open() throws IOException {
        server = OpenRepository.at(root, GRACE);
    }

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    @Test
    void aDeletedFileStaysForTheGracePeriodFromItsLastUse() throws IOException {
        server.add("m", "abc");
        server.delete("m");
        assertThat(server.repository().collect()).isZero();
        server.age(4);
        server.add("m", "abc");
        server.delete("m");
        assertThat(server.repository().collect()).isZero();
        server.age(4);
        close();
        open();
        assertThat(server.repository().collect()).isZero();
        assertThat(root.resolve("files/" + ABC)).exists();

        server.age(1);

        assertThat(server.repository().collect()).isEqualTo(1);
        assertThat(root.resolve("files")).isEmptyDirectory();
    }

    @Test
    void aDeletionThatWasKilledHoldsUpNeitherAnUploadNorTheNextCollection() throws IOException {
        server.add("m", "abc");
        server.add("n", "other");
        server.delete("m");
        server.delete("n");
        server.repository().collect();
        server.age(5);
        server.repository()
                .database()
                .sql("UPDATE stored_file SET collecting_since = CURRENT_TIMESTAMP")
                .update();
        close();
        open();

        server.add("m", "abc");

        assertThat(server.repository().collect()).isEqualTo(1);
        assertThat(server.read("m")).isEqualTo("abc");
    }

    @Test
    void anOlderOrEmptyDatabaseDeletesNothingThatItDoesNotKnow() throws IOException {
        close();
        byte[] empty = Files.readAllBytes(root.resolve("paddock.mv.db"));
        open();
        server.add("m", "abc");
        close();
        Files.write(root.resolve("paddock.mv.db"), empty);
        open();
        server.receive("abc").close();

        server.repository().collect();
        server.age(1000);
        server.repository().collect();

        assertThat(root.resolve("files/" + ABC)).hasContent("abc");
    }

    @Test
    void withNothingToCollectNoServerIsToldToLook() {
        server.add("m", "abc");
        long revision = server.repository().revision();
        server.repository().collect();
        assertThat(server.repository().revision()).isEqualTo(revision);
    }

    @Test
    void aFileOfTheRightSizeAndTheWrongContentIsCaught() throws IOException {
        server.add("m", "abc");
        Files.writeString(root.resolve("files/" + ABC), "abd");
        assertThatThrownBy(() -> server.read("m")).hasMessageContainingAll("'file' is missing or damaged", ABC);
    }

    @Test
    void aDiskThatFillsRefusesTheUploadAndKeepsRoomForTheDatabase() throws IOException {
        server.add("m", "abc");
        AtomicLong free = new AtomicLong(DataFolder.RESERVE_BYTES + (10 << 20));
        server.folder().measureRoomWith(() -> free.getAndAdd(-4 << 20));

        assertThatThrownBy(() -> server.receive("x".repeat(20 << 20)))
                .hasFieldOrPropertyWithValue("code", ErrorCode.STORAGE_FAILED)
                .hasMessageContaining("disk is full");

        assertThat(root.resolve("scratch")).isEmptyDirectory();
        assertThat(root.resolve("files").toFile().list()).containsExactly(ABC);
        assertThat(server.read("m")).isEqualTo("abc");
        server.delete("m");
        assertThat(server.repository().revisions()).isEmpty();
    }

    @Test
    void aChangeToABucketLeavesTheFoldersFilesAlone() throws IOException {
        server.add("m", "abc");
        close();
        try (FakeS3 s3 = new FakeS3();
                OpenRepository shared = OpenRepository.at(root, FakeS3.sharedDatabase(), s3.settings(Duration.ZERO))) {
            shared.add("m", "abc");
            shared.delete("m");
            assertThat(shared.repository().collect()).isEqualTo(1);
            shared.repository().trimCache();
        }
        open();
        assertThat(server.read("m")).isEqualTo("abc");
    }
}
