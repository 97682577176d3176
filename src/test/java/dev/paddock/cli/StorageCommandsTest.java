package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.repository.DataFolder;
import dev.paddock.repository.ModelRepository;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageCommandsTest {
    private final Shell shell = new Shell();

    @TempDir
    Path root;

    @Test
    void backsUpAndRestores() throws IOException {
        try (DataFolder folder = DataFolder.open(root.resolve("data"))) {
            ModelRepository.open(folder).close();
        }
        Path backup = root.resolve("backup");
        assertThat(shell.succeed("backup", "--paddock.data=" + root.resolve("data"), backup).out)
                .startsWith("Backed up 0 versions");
        assertThat(shell.succeed("restore", backup, "--paddock.data=" + root.resolve("new")).out)
                .startsWith("Restored 0 versions");
        assertThat(shell.expect(2, "backup", backup, "--paddock.database.password", "hunter2").err)
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "paddock.database.pasword, hunter2",
        "paddock.database.url, postgresql://me:hunter2@127.0.0.1/paddock",
        "paddock.database.url, jdbc:postgresql://me:hunter2@127.0.0.1/paddock",
        "paddock.database.url, jdbc:postgresql://127.0.0.1/paddock?password=hunter2%",
        "paddock.storage.s3.secret-key, hunter2",
        "paddock.storage.s3.bucket, s3://me:hunter2@models",
        "paddock.storage.grace, -1s"
    })
    void aBadSettingIsRefusedByNameAndNotByValue(String name, String value) {
        assertThat(shell.expect(1, "backup", root, "--%s=%s".formatted(name, value)).err)
                .contains(name)
                .doesNotContain("hunter2");
    }

    @Test
    void aDatabaseThatIsDownIsToldWithoutItsPassword() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        String url = "--paddock.database.url=jdbc:postgresql://127.0.0.1:%s/paddock?password=hunter2".formatted(port);
        assertThat(shell.expect(3, "backup", root, url).err)
                .contains("cannot be opened", "refused")
                .doesNotContain("hunter2");
    }
}
