package app;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** Remembers what each table held once the app had started, and puts it back. */
public class FirstRows {
    private final Map<String, List<Map<String, Object>>> parentsFirst = new LinkedHashMap<>();
    private final JdbcTemplate jdbc;
    private String quote;
    private boolean mysql;

    FirstRows(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @EventListener(ApplicationReadyEvent.class)
    public void remember() {
        jdbc.execute((ConnectionCallback<Void>) db -> {
            quote = db.getMetaData().getIdentifierQuoteString();
            mysql = db.getMetaData().getDatabaseProductName().equals("MySQL");
            var seen = new HashSet<>(Set.of("flyway_schema_history"));
            try (var tables = db.getMetaData().getTables(db.getCatalog(), db.getSchema(), "%", new String[] {"TABLE"})) {
                while (tables.next()) remember(db, tables.getString("TABLE_NAME"), seen);
            }
            return null;
        });
    }

    private void remember(Connection db, String table, Set<String> seen) throws SQLException {
        if (!seen.add(table)) return;
        try (var keys = db.getMetaData().getImportedKeys(db.getCatalog(), db.getSchema(), table)) {
            while (keys.next()) remember(db, keys.getString("PKTABLE_NAME"), seen);
        }
        parentsFirst.put(quote + table + quote, jdbc.queryForList("SELECT * FROM " + quote + table + quote));
    }

    @Transactional
    public void restore() {
        // MySQL checks row by row, so a table that refers to itself cannot be emptied.
        if (mysql) jdbc.execute("SET FOREIGN_KEY_CHECKS = 0");
        var childrenFirst = new ArrayList<>(parentsFirst.keySet());
        Collections.reverse(childrenFirst);
        childrenFirst.forEach(table -> jdbc.update("DELETE FROM " + table));
        parentsFirst.forEach((table, rows) -> rows.forEach(row -> insert(table, row)));
        if (mysql) jdbc.execute("SET FOREIGN_KEY_CHECKS = 1");
    }

    private void insert(String table, Map<String, Object> row) {
        String marks = String.join(", ", Collections.nCopies(row.size(), "?"));
        jdbc.update("INSERT INTO " + table + " VALUES (" + marks + ")", row.values().toArray());
    }
}
