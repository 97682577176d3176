package dev.paddock.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a rolling upgrade, the release before runs on the new schema. */
class MigrationsTest {
    private static final Pattern NEW_TABLE = Pattern.compile("CREATE TABLE (\\w+) .*");

    @TempDir
    Path root;

    @Test
    void everyMigrationOnlyAdds() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/main/resources/db/migration"))) {
            for (Path file : files.toList()) {
                assertThat(unsafeIn(Files.readString(file))).as(file.toString()).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TABLE model",
                "ALTER TABLE model RENAME COLUMN name TO title",
                "ALTER TABLE model ADD COLUMN owner VARCHAR NOT NULL",
                "CREATE UNIQUE INDEX one ON model (last_version)",
                "CREATE TABLE log (id BIGINT GENERATED ALWAYS AS IDENTITY)"
            })
    void theRuleCatches(String statement) {
        assertThat(unsafeIn(statement + ";")).containsExactly(statement);
    }

    @Test
    void thisReleaseRunsOnALaterOnesSchemaAndRows() throws IOException {
        DatabaseSettings database = FakeS3.sharedDatabase();
        StorageSettings storage = StorageSettings.inFolder(Duration.ZERO);
        try (OpenRepository server = OpenRepository.at(root.resolve("data"), database, storage)) {
            server.add("m", "abc");
        }
        Path later = Files.createDirectory(root.resolve("later"));
        Files.writeString(later.resolve("V999__later.sql"), """
                ALTER TABLE model ADD COLUMN owner VARCHAR DEFAULT '' NOT NULL;
                UPDATE model_version SET settings = '{"novelty": 1}';
                INSERT INTO pipeline (name, definition) VALUES ('p', '{"type": "novelty"}');""");
        Flyway.configure()
                .dataSource(database.url(), null, null)
                .locations("db/migration", "filesystem:" + later)
                .load()
                .migrate();

        try (OpenRepository server = OpenRepository.at(root.resolve("data"), database, storage)) {
            server.add("m", "other");
            List<StoredVersion> versions =
                    server.repository().model("m").orElseThrow().versions();
            assertThatThrownBy(versions.get(0)::requireSettings).hasMessageContainingAll("later release", "'novelty'");
            assertThat(versions.get(1).unreadable()).isNull();
            assertThat(new PipelineRepository(server.repository()).all()).isEmpty();
        }
        assertThatThrownBy(() -> new Backups(root.resolve("data"), database, storage).backUp(root.resolve("backup")))
                .hasMessageContaining("later release");
    }

    private static List<String> unsafeIn(String script) {
        List<String> statements = Stream.of(script.replaceAll("--.*", "").split(";"))
                .map(statement -> statement.strip().replaceAll("\\s+", " "))
                .filter(statement -> !statement.isEmpty())
                .toList();
        String own = statements.stream()
                .flatMap(statement -> NEW_TABLE.matcher(statement).results())
                .map(table -> table.group(1))
                .collect(Collectors.joining("|", "(", ")"));
        return statements.stream().filter(statement -> !isSafe(statement, own)).toList();
    }

    private static boolean isSafe(String statement, String newTables) {
        if (statement.matches("ALTER TABLE \\w+ ADD COLUMN .*")) {
            return !statement.matches(".*(UNIQUE|CHECK|REFERENCES|IDENTITY).*")
                    && (statement.contains("DEFAULT") || !statement.contains("NOT NULL"));
        }
        // A backup copies rows, and would leave a sequence behind.
        return !statement.matches(".*(IDENTITY|SERIAL).*")
                && statement.matches("(CREATE TABLE|CREATE INDEX|(INSERT INTO|CREATE UNIQUE INDEX \\w+ ON) %s) .*"
                        .formatted(newTables));
    }
}
