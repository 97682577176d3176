package dev.paddock.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.api.TestServer;
import dev.paddock.repository.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports into a real server's registry. Each call of {@link #start} does what a new start would. */
class FolderImporterTest {
    @TempDir
    static Path data;

    private static TestServer server;
    private static ModelRegistry registry;

    @TempDir
    Path folder;

    @BeforeAll
    static void open() {
        server = new TestServer(data, new FakeLoader(), "--paddock.models=");
        registry = server.context().getBean(ModelRegistry.class);
    }

    @AfterAll
    static void close() {
        server.close();
    }

    @Test
    void keepsTritonsNumbers() throws IOException {
        write("config", "net/config.pbtxt", "net/inference.yml", "net/warmup/x", "net/007/model.pdmodel");
        write("same", "net/2/model.pdmodel", "net/10/model.pdmodel", "net/99999999999/model.pdmodel");
        write("broken", "net/3/model.pdmodel", "a-broken-one/1/model.pdmodel");

        start(folder, null);

        assertThat(numbers("net")).containsExactly(2, 10);
        assertThat(registry.model("net").select(null).stored().files())
                .extracting(StoredFile::name)
                .containsExactly("10/model.pdmodel", "inference.yml");

        registry.deleteVersion("net", "2");
        write("edited", "net/config.pbtxt");
        write("mended", "net/3/model.pdmodel");
        start(folder, null);
        assertThat(numbers("net")).containsExactly(10);

        write("new", "net/12/model.pdmodel");
        start(folder, null);
        assertThat(numbers("net")).containsExactly(10, 12);

        write("retrained", "net/12/model.pdmodel");
        start(folder, null);
        start(folder, null);
        assertThat(numbers("net")).containsExactly(10, 12, 13);
    }

    @Test
    void aBareFolderIsOneModel() throws IOException {
        write("one", "bare/inference.json", "bare/inference.pdiparams", "bare/tokens/vocab.txt", "bare/lost+found/x");

        start(folder.resolve("bare"), null);
        start(folder.resolve("bare"), "named");
        start(folder.resolve("bare"), "named");

        assertThat(registry.model("bare").select(null).stored().files()).hasSize(3);
        assertThat(numbers("named")).containsExactly(1);
        assertThat(registry.models()).extracting(ServedModel::name).doesNotContain("tokens");
    }

    @Test
    void aNamedFolderMayHoldAnArchiveVersionsOrARepository() throws IOException {
        write("one", "a/model.tar.gz", "b/4/model.pdmodel", "c/inner/5/model.pdmodel");

        start(folder.resolve("a"), "packed");
        start(folder.resolve("b"), "numbered");
        start(folder.resolve("c"), "inner");

        assertThat(numbers("packed")).containsExactly(1);
        assertThat(numbers("numbered")).containsExactly(4);
        assertThat(numbers("inner")).containsExactly(5);
    }

    @Test
    void aStrayFileDoesNotHideARepository() throws IOException {
        write("one", "stray.pdmodel", "beside/inference.pdmodel");

        start(folder, null);

        assertThat(numbers("beside")).containsExactly(1);
    }

    @Test
    void aServerForOneModelDoesNotStartWithoutIt() throws IOException {
        write("broken", "inference.json");

        assertThatThrownBy(() -> start(folder, "needed")).hasMessageContaining("no such model could be imported");
    }

    @Test
    void importsOneEntryOnRequest() throws IOException {
        Startup startup = start(folder, null);
        write("one", "late/7/model.pdmodel");
        write("broken", "faulty/1/model.pdmodel");

        assertThat(startup.importModel("late")).isTrue();
        assertThat(startup.importModel("late")).isTrue();
        assertThat(startup.importModel("../" + folder.getFileName() + "/late")).isFalse();
        assertThatThrownBy(() -> startup.importModel("faulty")).hasMessageContaining("It is broken.");
        assertThat(numbers("late")).containsExactly(7);
    }

    private static Startup start(Path models, @Nullable String name) {
        Startup startup = new Startup(
                registry, Optional.of(models), Optional.ofNullable(name), CompletableFuture.completedFuture(null));
        startup.await();
        return startup;
    }

    private static List<Integer> numbers(String model) {
        return registry.model(model).versions().stream()
                .map(version -> version.stored().number())
                .toList();
    }

    private void write(String content, String... names) throws IOException {
        for (String name : names) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.writeString(folder.resolve(name), content);
        }
    }
}
