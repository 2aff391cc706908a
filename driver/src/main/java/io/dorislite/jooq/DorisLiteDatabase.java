package io.dorislite.jooq;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jooq.meta.DefaultRelations;
import org.jooq.meta.SchemaDefinition;
import org.jooq.meta.TableDefinition;
import org.jooq.meta.jdbc.JDBCDatabase;

/** The {@code database} for jOOQ's generator. Its own reader of JDBC's metadata makes an {@code Object} of each type that it cannot name. */
public class DorisLiteDatabase extends JDBCDatabase {
    @Override
    protected List<TableDefinition> getTables0() throws SQLException {
        return super.getTables0().stream()
                .<TableDefinition>map(GeneratedTable::new)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** jOOQ renames each primary key after its table, and would then not find it by the name that a foreign key gives. */
    @Override
    protected void loadForeignKeys(DefaultRelations relations) throws SQLException {
        for (SchemaDefinition schema : getSchemata()) {
            try (ResultSet key = getConnection().getMetaData().getImportedKeys(null, schema.getName(), null)) {
                while (key.next()) {
                    TableDefinition child = getTable(schema, key.getString("FKTABLE_NAME"));
                    SchemaDefinition parentSchema = getSchema(key.getString("PKTABLE_SCHEM"));
                    TableDefinition parent =
                            parentSchema == null ? null : getTable(parentSchema, key.getString("PKTABLE_NAME"));
                    if (child != null && parent != null && key.getString("PK_NAME") != null) {
                        relations.addForeignKey(
                                key.getString("FK_NAME"),
                                child,
                                child.getColumn(key.getString("FKCOLUMN_NAME")),
                                "PK_" + parent.getName(),
                                parent,
                                parent.getColumn(key.getString("PKCOLUMN_NAME")),
                                /* enforced= */ false);
                    }
                }
            }
        }
    }
}
