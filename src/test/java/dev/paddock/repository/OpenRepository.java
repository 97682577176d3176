package dev.paddock.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.engine.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** One server's folder and repository. */
record OpenRepository(DataFolder folder, ModelRepository repository) implements AutoCloseable {
    /** The SHA-256 of "abc", from the standard's own example. */
    static final String ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    static OpenRepository at(Path root, Duration grace) throws IOException {
        return at(root, DatabaseSettings.EMBEDDED, StorageSettings.inFolder(grace));
    }

    static OpenRepository at(Path root, DatabaseSettings database, StorageSettings storage) throws IOException {
        DataFolder folder = DataFolder.open(root);
        try {
            return new OpenRepository(folder, ModelRepository.open(folder, database, storage));
        } catch (RuntimeException failure) {
            folder.close();
            throw failure;
        }
    }

    FileClaim receive(String content) {
        FileClaim files = repository.newClaim();
        try {
            files.add("file", new ByteArrayInputStream(content.getBytes(UTF_8)));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return files;
    }

    ModelRepository.DurableVersion store(String model, FileClaim files) {
        return repository.makeDurable(new NewVersion(model, files, Settings.defaults(), false, null));
    }

    void add(String model, String content) {
        try (FileClaim files = receive(content)) {
            repository.add(store(model, files));
        }
    }

    void delete(String model) {
        repository.deleteModel(model, () -> {});
    }

    /** The content of a model's first version. */
    String read(String model) throws IOException {
        try (FileClaim files = repository.claim(
                repository.model(model).orElseThrow().versions().get(0))) {
            return Files.readString(files.modelFiles().get(0).content());
        }
    }

    /** As if that many hours had passed. */
    void age(int hours) {
        String earlier = " - INTERVAL '%s' HOUR".formatted(hours);
        Database database = repository.database();
        database.sql("UPDATE file_claim SET claimed_at = claimed_at" + earlier).update();
        database.sql("UPDATE stored_file SET unused_since = unused_since%s, collecting_since = collecting_since%s"
                        .formatted(earlier, earlier))
                .update();
    }

    @Override
    public void close() throws IOException {
        repository.close();
        folder.close();
    }
}
