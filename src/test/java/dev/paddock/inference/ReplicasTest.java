package dev.paddock.inference;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.repository.DataFolder;
import dev.paddock.repository.DatabaseSettings;
import dev.paddock.repository.FakeS3;
import dev.paddock.repository.ModelRepository;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that each have a folder, and share a database and a bucket. */
class ReplicasTest {
    private final FakeS3 s3 = new FakeS3();
    private final DatabaseSettings database = FakeS3.sharedDatabase();
    private final List<Closeable> opened = new CopyOnWriteArrayList<>();
    private final ExecutorService clients = Executors.newCachedThreadPool();

    @TempDir
    Path root;

    private Rig one;

    @BeforeEach
    void open() {
        one = join("one", 100);
    }

    @AfterEach
    void close() throws IOException {
        clients.shutdown();
        for (Closeable replica : opened) {
            replica.close();
        }
        s3.close();
    }

    @Test
    void whatOneHasJustAcknowledgedAnotherServesAndChanges() {
        Rig other = join("other", 100);
        for (int number = 1; number <= 5; number++) {
            one.add("m", true, "content " + number);
            assertThat(other.infer("m", "" + number)).isEqualTo(number);
            one.rollouts.alias("m", "a" + number, number);
            assertThat(other.infer("m", "a" + number)).isEqualTo(number);
        }
        one.rollouts.promote("m", "4");
        assertThat(other.infer("m", null)).isEqualTo(4);
        one.rollouts.canary("m", 5, 0.5);

        assertThat(other.rollouts.rollBack("m").defaultVersion().orElseThrow().number())
                .isEqualTo(4);

        await(() -> one.registry.model("m").routing().canary() == null);
        assertThatThrownBy(() -> other.infer("m", "6")).hasFieldOrPropertyWithValue("code", ErrorCode.NOT_FOUND);
    }

    @Test
    void aVersionIsDerivedOnAServerThatNeverHadItsFiles() throws IOException {
        Rig other = join("other", 100);
        one.add("m", true);
        other.registry.derive("m", "1", "derived", Settings.defaults());
        assertThat(one.infer("derived", "1")).isEqualTo(1);
    }

    @Test
    void uploadsAtOnceGetDistinctNumbers() {
        List<Rig> rigs = List.of(one, join("two", 100), join("three", 100));
        List<CompletableFuture<Integer>> uploads = IntStream.range(0, 12)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> rigs.get(i % 3).add("m", false).number(), clients))
                .toList();
        assertThat(uploads.stream().map(CompletableFuture::join))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 12).boxed().toList());
    }

    @Test
    void twoThatImportOneFolderAtOnceMakeOneVersion() throws IOException {
        Path models = root.resolve("models");
        Files.writeString(Files.createDirectories(models.resolve("m")).resolve("model"), "plain");
        Rig other = join("other", 100);
        other.loader.duringLoad = () -> new FolderImporter(one.registry).importAll(models, Optional.empty());

        assertThat(new FolderImporter(other.registry).importNamed(models, "m")).isTrue();

        assertThat(other.registry.model("m").versions()).hasSize(1);
    }

    @Test
    void routedVersionsAnswerWithNeitherDatabaseNorStoreEvenIfTheyWereNeverInMemory() throws SQLException {
        one.add("a", false, "first");
        one.add("b", false, "second");
        one.add("b", true, "third");
        one.add("b", true, "not routed");
        one.rollouts.alias("b", "next", 2);
        Rig small = join("small", 1);
        small.registry.tendFiles(Duration.ZERO);

        s3.refusal = 503;
        try (var connection = DriverManager.getConnection(database.url())) {
            connection.createStatement().execute("SHUTDOWN");
        }

        assertThat(List.of(small.infer("b", "next"), small.infer("b", null), small.infer("a", null)))
                .containsExactly(2, 1, 1);
        assertThatThrownBy(() -> small.rollouts.pin("a", 1)).hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE);
        assertThatThrownBy(() -> small.infer("b", "3")).hasMessageContaining("store of files failed");
        assertThat(small.states("b").get(2)).isEqualTo("idle");
    }

    @Test
    void aCacheDropsWhatIsNeitherRoutedNorInMemory() {
        Rig small = join("small", 1);
        small.add("m", false, "first");
        small.add("m", false, "second");
        small.registry.tendFiles(Duration.ofHours(1));
        assertThat(root.resolve("small/cache").toFile().list()).hasSize(2);

        small.registry.tendFiles(Duration.ZERO);

        assertThat(root.resolve("small/cache").toFile().list()).hasSize(1);
        assertThat(small.infer("m", "1")).isEqualTo(1);
    }

    @Test
    void aNewReplicaWaitsForTheStore() {
        one.add("m", false);
        s3.refusal = 503;
        s3.lists.set(0);

        CompletableFuture<Rig> started = CompletableFuture.supplyAsync(() -> join("new", 100), clients);
        // Each look at the store is three tries.
        await(() -> s3.lists.get() > 6);
        assertThat(started).isNotDone();

        s3.refusal = 0;
        assertThat(started.join().states("m")).containsExactly("ready");
    }

    @Test
    void aLostOrUnreadableFileHoldsBackNoReplica() {
        one.add("m", false, "first");
        s3.objects.remove(hashOf(one.add("m", false, "lost")));
        s3.unreadable.add(hashOf(one.add("locked", false, "locked")));

        Rig other = join("other", 100);

        assertThat(other.states("m")).containsExactly("ready", "failed");
        assertThat(other.infer("m", null)).isEqualTo(1);
        assertThatThrownBy(() -> other.infer("locked", null)).hasMessageContaining("could not be loaded");
    }

    private static String hashOf(ServedVersion version) {
        return version.stored().files().get(0).sha256();
    }

    /** Returns once it would be ready. */
    private Rig join(String name, int models) {
        DataFolder folder = DataFolder.open(root.resolve(name));
        ModelRepository repository = ModelRepository.open(folder, database, s3.settings(Duration.ZERO));
        Rig rig = new Rig(repository, models);
        repository.changes().follow(rig.registry::reconcile);
        opened.add(() -> {
            rig.close();
            repository.close();
            folder.close();
        });
        return rig;
    }
}
