package dev.paddock.repository;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationVersion;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** The database: H2 in a file, or PostgreSQL. Everything that is particular to either is here. */
final class Database implements AutoCloseable {
    /**
     * By default H2 writes a commit up to half a second later, closes before the server has drained, and rearranges its
     * file while closing, when a kill is likeliest.
     */
    private static final String OPTIONS = ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE;MAX_COMPACT_TIME=0;TRACE_LEVEL_FILE=0";

    private final HikariDataSource pool;
    private final DatabaseSettings settings;
    private final JdbcClient jdbc;
    private final JdbcTransactionManager transactions;

    private Database(HikariDataSource pool, DatabaseSettings settings) {
        pool.setPoolName("paddock");
        pool.setMaximumPoolSize(4);
        this.pool = pool;
        this.settings = settings;
        this.jdbc = JdbcClient.create(pool);
        this.transactions = new JdbcTransactionManager(pool);
    }

    static Database open(DataFolder folder) {
        return open(folder, DatabaseSettings.EMBEDDED);
    }

    /** Connects, and brings the schema up to date. One that a later release has taken further is left as it is. */
    static Database open(DataFolder folder, DatabaseSettings settings) {
        Database database = settings.isEmbedded() ? inFile(folder.database()) : connect(settings);
        try {
            database.migrate(MigrationVersion.LATEST);
            folder.noteDatabase(settings.isEmbedded());
            return database;
        } catch (RuntimeException failure) {
            database.close();
            throw failure;
        }
    }

    /** H2 adds {@code .mv.db} to the name. */
    static Database inFile(Path file) {
        if (file.toString().contains(";")) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The path %s has a semicolon, which H2 cannot take.".formatted(file.getParent()),
                    "Use another folder.");
        }
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:file:" + file.toAbsolutePath() + OPTIONS);
        pool.setMaxLifetime(0); // H2 closes with its last connection.
        pool.setConnectionTimeout(10_000);
        return new Database(pool, DatabaseSettings.EMBEDDED);
    }

    static Database connect(DatabaseSettings settings) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(settings.url());
        pool.setUsername(settings.username().isBlank() ? null : settings.username());
        pool.setPassword(settings.password().isEmpty() ? null : settings.password());
        pool.setMinimumIdle(1);
        pool.setConnectionTimeout(5000);
        pool.setValidationTimeout(1000);
        if (isPostgreSql(settings)) {
            // The URL's own parameters override these.
            pool.addDataSourceProperty("ApplicationName", "paddock");
            pool.addDataSourceProperty("socketTimeout", "30");
            // A statement that the server has prepared breaks when a later release adds a column.
            pool.addDataSourceProperty("prepareThreshold", "0");
        }
        return new Database(pool, settings);
    }

    void migrate(MigrationVersion target) {
        opening(() -> Flyway.configure().dataSource(pool).target(target).load().migrate());
    }

    /** The last migration that was applied, if any. It is refused if this release does not know it. */
    Optional<MigrationVersion> knownSchema() {
        MigrationInfo current =
                opening(() -> Flyway.configure().dataSource(pool).load().info()).current();
        if (current != null && !current.getState().isResolved()) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "A later release of Paddock has written the database.",
                    "Run this command with that release.");
        }
        return Optional.ofNullable(current).map(MigrationInfo::getVersion);
    }

    /** Whether other servers may be changing it. */
    boolean isShared() {
        return !settings.isEmbedded();
    }

    JdbcClient.StatementSpec sql(String statement) {
        return jdbc.sql(statement);
    }

    /** One statement for many rows, with few round trips. */
    void batch(String statement, List<Object[]> rows) {
        new JdbcTemplate(pool).batchUpdate(statement, rows);
    }

    /** For its metadata. */
    Connection connection() throws SQLException {
        return pool.getConnection();
    }

    long revision() {
        return jdbc.sql("SELECT revision FROM change_counter").query(Long.class).single();
    }

    /**
     * Runs one transaction, and returns once it would survive a power cut. It holds the change counter's row from the
     * start, so what it reads is not changed under it by any server.
     */
    synchronized <T> T commit(Supplier<T> change) {
        try {
            T result = inTransaction(TransactionDefinition.ISOLATION_READ_COMMITTED, () -> {
                if (isPostgreSql(settings)) {
                    // A server that is cut off while it holds the row must not stop the others for long.
                    jdbc.sql("SET LOCAL idle_in_transaction_session_timeout = '15s'")
                            .update();
                }
                jdbc.sql("UPDATE change_counter SET revision = revision + 1").update();
                return change.get();
            });
            if (settings.isEmbedded()) {
                jdbc.sql("CHECKPOINT SYNC").update();
            }
            return result;
        } catch (DataAccessException | TransactionException failure) {
            if (settings.isEmbedded()) {
                // H2 closes after a failed write, and only a new connection opens it again.
                Optional.ofNullable(pool.getHikariPoolMXBean()).ifPresent(HikariPoolMXBean::softEvictConnections);
            }
            throw failure(failure);
        }
    }

    /** Reads the database as it was at one moment, and holds up no writer. */
    <T> T snapshot(Supplier<T> reading) {
        try {
            return inTransaction(TransactionDefinition.ISOLATION_REPEATABLE_READ, reading);
        } catch (DataAccessException | TransactionException failure) {
            throw failure(failure);
        }
    }

    String reasonOf(Throwable failure) {
        return Secrets.reasonOf(failure, settings.secrets());
    }

    @Override
    public void close() {
        pool.close();
    }

    private static boolean isPostgreSql(DatabaseSettings settings) {
        return settings.url().startsWith("jdbc:postgresql:");
    }

    private <T> T inTransaction(int isolation, Supplier<T> work) {
        TransactionTemplate template = new TransactionTemplate(transactions);
        template.setIsolationLevel(isolation);
        return Objects.requireNonNull(template.execute(status -> work.get()));
    }

    private PaddockException failure(RuntimeException cause) {
        return settings.isEmbedded()
                ? Durability.failure(cause)
                : new PaddockException(
                        ErrorCode.UNAVAILABLE,
                        "The database failed: %s.".formatted(reasonOf(cause)),
                        "Once it is back, see whether the change was made, and try again if not.");
    }

    private <T> T opening(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            throw settings.isEmbedded()
                    ? new PaddockException(
                            ErrorCode.STORAGE_FAILED,
                            "The database paddock.mv.db cannot be opened: %s".formatted(failure.getMessage()),
                            "Check that its disk has room. If it is damaged, restore a backup.",
                            failure)
                    : new PaddockException(
                            ErrorCode.UNAVAILABLE,
                            "The database that paddock.database.url names cannot be opened: %s."
                                    .formatted(reasonOf(failure)),
                            "Check that it is up, that the user name and password are right, and that the user may"
                                    + " create tables in a schema that only Paddock uses.");
        }
    }
}
