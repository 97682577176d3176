package dev.paddock.repository;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
    /** A copy of the open file is what a kill at that moment would leave. */
    @Test
    void everyCommitSurvivesAKillEvenOnceSpaceIsReused(@TempDir Path root) throws IOException, SQLException {
        try (DataFolder folder = DataFolder.open(root);
                Database database = Database.open(folder)) {
            // Otherwise H2 only appends for its first 45 seconds.
            database.sql("SET RETENTION_TIME 1").update();
            for (int commits = 1; commits <= 40; commits++) {
                String name = "model-" + commits;
                database.commit(() -> database.sql("INSERT INTO model (name, last_version) VALUES (?, 1)")
                        .param(name)
                        .update());

                Path copy = root.resolve(name);
                Files.copy(root.resolve("paddock.mv.db"), Path.of(copy + ".mv.db"));
                try (Connection recovered = DriverManager.getConnection("jdbc:h2:" + copy + ";MAX_COMPACT_TIME=0");
                        ResultSet count = recovered.createStatement().executeQuery("SELECT COUNT(*) FROM model")) {
                    count.next();
                    assertThat(count.getInt(1)).isEqualTo(commits);
                }
            }
        }
    }
}
