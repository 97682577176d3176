package dev.paddock.repository;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelRepositoryTest {
    /** The SHA-256 of "abc", from the standard's own example. */
    private static final String ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @TempDir
    Path root;

    private DataFolder folder;
    private ModelRepository repository;

    @BeforeEach
    void open() {
        folder = DataFolder.open(root);
        repository = ModelRepository.open(folder);
    }

    @AfterEach
    void close() throws IOException {
        repository.close();
        folder.close();
    }

    @Test
    void aVersionComesBackAsItWasStored() throws IOException {
        Settings settings = Settings.defaults().withOutputs(Map.of("分数'; --", "%53"));
        StoredVersion stored;
        try (FileClaim files = claim("../../模型", "abc")) {
            stored = repository
                    .add(repository.makeDurable(new NewVersion("m", files, settings, true, null)))
                    .versions()
                    .get(0);
        }

        close();
        open();

        assertThat(repository.model("m").orElseThrow().versions())
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(stored);
        assertThat(stored.files()).containsExactly(new StoredFile("../../模型", ABC, 3));
        assertThat(folder.files().resolve(ABC)).hasContent("abc");
    }

    @Test
    void aNumberComesBackOnlyWithANewModelAndAnIdNever() throws IOException {
        StoredVersion first = add("m", "abc");
        repository.change("m", model -> model.without(1));
        close();
        open();
        assertThat(add("m", "abc").number()).isEqualTo(2);

        repository.deleteModel("m", () -> {});

        assertThat(repository.revisions()).isEmpty();
        StoredVersion again = add("m", "abc");
        assertThat(again.number()).isEqualTo(1);
        assertThat(again.id()).isNotEqualTo(first.id());
    }

    @Test
    void aFileStaysWhileAnyVersionOrUploadHasIt() throws IOException {
        FileClaim a = repository.claim(add("a", "abc"));
        FileClaim b = repository.claim(add("b", "abc"));
        repository.deleteModel("a", () -> {});
        a.close();
        repository.collect();
        assertThat(folder.files().resolve(ABC)).exists();

        FileClaim upload = claim("again", "abc");
        repository.deleteModel("b", () -> {});
        b.close();
        repository.collect();
        assertThat(folder.files().resolve(ABC)).exists();

        upload.close();
        repository.collect();
        assertThat(folder.files()).isEmptyDirectory();
    }

    @Test
    void uploadingAFileAgainMendsItsDamagedCopy() throws IOException {
        add("m", "abc");
        Files.writeString(folder.files().resolve(ABC), "damaged");

        add("m", "abc");

        assertThat(folder.files().resolve(ABC)).hasContent("abc");
    }

    @Test
    void anUploadThatBreaksOffLeavesNothing() throws IOException {
        InputStream broken = InputStream.nullInputStream();
        broken.close();
        try (FileClaim files = claim("whole", "abc")) {
            assertThatThrownBy(() -> files.add("cut", broken)).isInstanceOf(IOException.class);
        }
        assertThat(folder.files()).isEmptyDirectory();
        assertThat(folder.scratch()).isEmptyDirectory();
    }

    @Test
    void aStartSweepsWhatAKilledServerLeft() throws IOException {
        add("m", "abc");
        claim("never committed", "other bytes");
        Files.writeString(folder.scratch().resolve("half an upload"), "ab");

        close();
        open();

        assertThat(folder.files().toFile().list()).containsExactly(ABC);
        assertThat(folder.scratch()).isEmptyDirectory();
    }

    @Test
    void filesAreNotSweptBecauseTheDatabaseWasLost() throws IOException {
        add("m", "abc");
        close();
        Files.delete(root.resolve("paddock.mv.db"));

        assertThatThrownBy(this::open).hasMessageContaining("no database");

        assertThat(folder.files().resolve(ABC)).exists();
    }

    @Test
    void aFolderInUseIsRefused() {
        assertThatThrownBy(() -> DataFolder.open(root)).hasMessageContaining("in use by another Paddock server");
    }

    /** Stored fingerprints must match for ever: printf '%sa\0' $ABC | sha256sum. */
    @Test
    void aFingerprintNeverChanges() {
        assertThat(Hashes.fingerprint(List.of(new StoredFile("a", ABC, 3))))
                .isEqualTo("2fb8125438417dfbd2d643b6ff48238a1108c7a3475bd7f2b8e18d4f6de4bd40");
    }

    private FileClaim claim(String name, String content) throws IOException {
        FileClaim files = repository.newClaim();
        files.add(name, new ByteArrayInputStream(content.getBytes(UTF_8)));
        return files;
    }

    private StoredVersion add(String model, String content) throws IOException {
        try (FileClaim files = claim("file", content)) {
            List<StoredVersion> versions = repository
                    .add(repository.makeDurable(new NewVersion(model, files, Settings.defaults(), false, null)))
                    .versions();
            return versions.get(versions.size() - 1);
        }
    }
}
