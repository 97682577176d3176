package dev.paddock.repository;

import com.zaxxer.hikari.HikariDataSource;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Supplier;
import org.flywaydb.core.Flyway;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** The embedded database. Everything that is particular to H2 is here. */
final class Database implements AutoCloseable {
    /**
     * By default H2 writes a commit up to half a second later, closes before the server has drained, and rearranges its
     * file while closing, when a kill is likeliest.
     */
    private static final String OPTIONS = ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE;MAX_COMPACT_TIME=0;TRACE_LEVEL_FILE=0";

    private final HikariDataSource pool;
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;

    private Database(HikariDataSource pool) {
        this.pool = pool;
        this.jdbc = JdbcClient.create(pool);
        this.transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    }

    static Database open(DataFolder folder) {
        Path file = folder.database();
        if (file.toString().contains(";")) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The data folder's path has a semicolon, which H2 cannot take: %s.".formatted(file.getParent()),
                    "Set paddock.data to another folder.");
        }
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:file:" + file + OPTIONS);
        pool.setMaximumPoolSize(4);
        pool.setMaxLifetime(0); // H2 closes with its last connection.
        try {
            Flyway.configure().dataSource(pool).load().migrate();
            Durability.syncFolder(Objects.requireNonNull(file.getParent()));
            return new Database(pool);
        } catch (IOException | RuntimeException failure) {
            pool.close();
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED,
                    "The database %s.mv.db cannot be opened: %s".formatted(file, failure.getMessage()),
                    "Check that its disk has room. If it is damaged, restore the data folder from a backup.",
                    failure);
        }
    }

    JdbcClient.StatementSpec sql(String statement) {
        return jdbc.sql(statement);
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
            T result = Objects.requireNonNull(transactions.execute(status -> {
                jdbc.sql("UPDATE change_counter SET revision = revision + 1").update();
                return change.get();
            }));
            jdbc.sql("CHECKPOINT SYNC").update();
            return result;
        } catch (DataAccessException | TransactionException failure) {
            throw Durability.failure(failure);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
