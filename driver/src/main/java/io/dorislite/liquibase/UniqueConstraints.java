package io.dorislite.liquibase;

import io.dorislite.sql.parse.Parser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import liquibase.database.Database;
import liquibase.exception.DatabaseException;
import liquibase.snapshot.CachedRow;
import liquibase.snapshot.DatabaseSnapshot;
import liquibase.snapshot.SnapshotGenerator;
import liquibase.snapshot.jvm.UniqueConstraintSnapshotGenerator;
import liquibase.statement.core.RawParameterizedSqlStatement;
import liquibase.structure.DatabaseObject;
import liquibase.structure.core.Relation;
import liquibase.structure.core.Schema;
import liquibase.structure.core.Table;
import liquibase.structure.core.UniqueConstraint;

/** Reads a table's UNIQUE constraints for a snapshot. JDBC's metadata has no call for them. */
@SuppressWarnings("unchecked") // Liquibase declares these methods with raw types.
public final class UniqueConstraints extends UniqueConstraintSnapshotGenerator {
    @Override
    public int getPriority(Class<? extends DatabaseObject> type, Database database) {
        int standard = super.getPriority(type, database);
        return database instanceof DorisLiteDatabase && standard != PRIORITY_NONE
                ? standard + PRIORITY_DATABASE
                : PRIORITY_NONE;
    }

    @Override
    public Class<? extends SnapshotGenerator>[] replaces() {
        return new Class[] {UniqueConstraintSnapshotGenerator.class};
    }

    @Override
    protected List<CachedRow> listConstraints(Table table, DatabaseSnapshot snapshot, Schema schema)
            throws DatabaseException {
        return columnsByName(table, snapshot.getDatabase()).keySet().stream()
                .map(name -> new CachedRow(new HashMap<>(Map.of("CONSTRAINT_NAME", name))))
                .toList();
    }

    @Override
    protected List<Map<String, ?>> listColumns(UniqueConstraint example, Database database, DatabaseSnapshot snapshot)
            throws DatabaseException {
        List<Map<String, ?>> columns = new ArrayList<>();
        if (example.getName() != null) {
            columnsByName(example.getRelation(), database)
                    .getOrDefault(example.getName(), List.of())
                    .forEach(column -> columns.add(Map.of("COLUMN_NAME", column)));
        }
        return columns;
    }

    private static Map<String, List<String>> columnsByName(Relation table, Database database) throws DatabaseException {
        String name = database.escapeTableName(null, table.getSchema().getName(), table.getName());
        Map<String, List<String>> constraints = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Map<String, ?> row : ((DorisLiteDatabase) database)
                .executor()
                .queryForList(new RawParameterizedSqlStatement("SHOW CONSTRAINTS FROM " + name))) {
            String definition = String.valueOf(row.get("DEFINITION"));
            if (definition.startsWith("UNIQUE")) {
                constraints.put(
                        String.valueOf(row.get("NAME")),
                        Parser.names(definition.substring(definition.indexOf('(') + 1, definition.length() - 1)));
            }
        }
        return constraints;
    }
}
