package dev.paddock.inference;

import dev.paddock.repository.DataFolder;
import dev.paddock.repository.ModelRepository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a repository, and a {@link Rig} over it. */
abstract class RiggedTest {
    @TempDir
    Path data;

    final ExecutorService clients = Executors.newCachedThreadPool();
    ModelRepository repository;
    Rig rig;
    private DataFolder folder;

    @BeforeEach
    void open() {
        open(100);
    }

    @AfterEach
    void stop() throws IOException {
        clients.shutdown();
        close();
    }

    /** Starts again from the disk, with room for {@code models} in memory. */
    void restart(int models) throws IOException {
        close();
        open(models);
    }

    private void open(int models) {
        folder = DataFolder.open(data);
        repository = ModelRepository.open(folder);
        rig = new Rig(repository, models);
    }

    private void close() throws IOException {
        rig.close();
        repository.close();
        folder.close();
    }
}
