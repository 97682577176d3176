package dev.paddock.repository;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Copies all rows between two databases of one schema. It names no table, so no migration's can be left out. */
final class Tables {
    /** A table comes after those that it refers to. */
    private final Map<String, Map<String, Integer>> columnTypes = new LinkedHashMap<>();

    /** The schema is read from H2, where no one else has tables. */
    Tables(Database h2) {
        try (Connection connection = h2.connection()) {
            DatabaseMetaData schema = connection.getMetaData();
            for (String table : valuesOf(schema.getTables(null, "PUBLIC", "%", null), "TABLE_NAME")) {
                if (!table.equals("flyway_schema_history")) {
                    add(schema, table);
                }
            }
        } catch (SQLException failure) {
            throw Durability.failure(failure);
        }
    }

    /** Replaces the rows of {@code to}. The caller has a transaction open on each. */
    long copy(Database from, Database to) {
        List<String> backwards = new ArrayList<>(columnTypes.keySet());
        Collections.reverse(backwards);
        backwards.forEach(table -> to.sql("DELETE FROM " + table).update());
        AtomicLong rows = new AtomicLong();
        columnTypes.forEach((table, types) -> {
            String names = String.join(", ", types.keySet());
            String places = String.join(", ", Collections.nCopies(types.size(), "?"));
            String insert = "INSERT INTO %s (%s) VALUES (%s)".formatted(table, names, places);
            from.sql("SELECT %s FROM %s".formatted(names, table))
                    .withFetchSize(1000)
                    .query(row -> {
                        rows.addAndGet(to.sql(insert).params(read(row, types)).update());
                    });
        });
        return rows.get();
    }

    private static List<@Nullable Object> read(ResultSet row, Map<String, Integer> types) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        for (int type : types.values()) {
            int column = values.size() + 1;
            values.add(
                    type == Types.TIMESTAMP_WITH_TIMEZONE
                            ? row.getObject(column, OffsetDateTime.class)
                            : row.getObject(column));
        }
        return values;
    }

    private void add(DatabaseMetaData schema, String table) throws SQLException {
        if (columnTypes.containsKey(table)) {
            return;
        }
        for (String parent : valuesOf(schema.getImportedKeys(null, "PUBLIC", table), "PKTABLE_NAME")) {
            if (!parent.equals(table)) {
                add(schema, parent);
            }
        }
        Map<String, Integer> types = new LinkedHashMap<>();
        try (ResultSet columns = schema.getColumns(null, "PUBLIC", table.replace("_", "\\_"), "%")) {
            while (columns.next()) {
                types.put(columns.getString("COLUMN_NAME"), columns.getInt("DATA_TYPE"));
            }
        }
        columnTypes.put(table, types);
    }

    private static List<String> valuesOf(ResultSet rows, String column) throws SQLException {
        try (rows) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(column));
            }
            return values;
        }
    }
}
