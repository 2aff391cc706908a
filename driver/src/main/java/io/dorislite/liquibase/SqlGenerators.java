package io.dorislite.liquibase;

import io.dorislite.sql.Quoting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import liquibase.change.AddColumnConfig;
import liquibase.database.Database;
import liquibase.sql.Sql;
import liquibase.sql.UnparsedSql;
import liquibase.sqlgenerator.SqlGeneratorChain;
import liquibase.sqlgenerator.core.CreateIndexGenerator;
import liquibase.sqlgenerator.core.CreateTableGenerator;
import liquibase.sqlgenerator.core.DropIndexGenerator;
import liquibase.sqlgenerator.core.DropPrimaryKeyGenerator;
import liquibase.sqlgenerator.core.InsertOrUpdateGeneratorMySQL;
import liquibase.sqlgenerator.core.RenameTableGenerator;
import liquibase.sqlgenerator.core.SetColumnRemarksGenerator;
import liquibase.sqlgenerator.core.SetTableRemarksGenerator;
import liquibase.statement.ForeignKeyConstraint;
import liquibase.statement.UniqueConstraint;
import liquibase.statement.core.CreateIndexStatement;
import liquibase.statement.core.CreateTableStatement;
import liquibase.statement.core.DropIndexStatement;
import liquibase.statement.core.DropPrimaryKeyStatement;
import liquibase.statement.core.InsertOrUpdateStatement;
import liquibase.statement.core.RenameTableStatement;
import liquibase.statement.core.SetColumnRemarksStatement;
import liquibase.statement.core.SetTableRemarksStatement;
import liquibase.structure.core.Schema;
import org.jspecify.annotations.Nullable;

/** The statements that Liquibase's standard SQL does not cover. */
@SuppressWarnings("rawtypes") // Liquibase declares these methods with raw types.
public final class SqlGenerators {
    private SqlGenerators() {}

    /** Columns that name the same constraint share it. */
    private static List<String> uniqueClauses(List<UniqueConstraint> uniques) {
        List<String> clauses = new ArrayList<>();
        Map<String, List<String>> named = new LinkedHashMap<>();
        for (UniqueConstraint unique : uniques) {
            if (unique.getConstraintName() == null) {
                clauses.add("UNIQUE (" + Quoting.names(unique.getColumns()) + ")");
            } else {
                named.computeIfAbsent(unique.getConstraintName(), name -> new ArrayList<>())
                        .addAll(unique.getColumns());
            }
        }
        named.forEach((name, columns) ->
                clauses.add("CONSTRAINT " + Quoting.name(name) + " UNIQUE (" + Quoting.names(columns) + ")"));
        return clauses;
    }

    private static String foreignKeyClause(ForeignKeyConstraint key, Database database) {
        String schema = database.escapeObjectName(database.getDefaultSchemaName(), Schema.class);
        String references = key.getReferences() == null
                ? database.escapeTableName(null, key.getReferencedTableSchemaName(), key.getReferencedTableName())
                        + " (" + database.escapeColumnNameList(key.getReferencedColumnNames()) + ")"
                : (key.getReferences().contains(".") ? "" : schema + ".") + key.getReferences();
        return (key.getForeignKeyName() == null ? "" : "CONSTRAINT " + Quoting.name(key.getForeignKeyName()) + " ")
                + "FOREIGN KEY (" + Quoting.name(key.getColumn()) + ") REFERENCES " + references
                + (key.isDeleteCascade() ? " ON DELETE CASCADE" : "");
    }

    private static String comment(@Nullable String remarks) {
        return " COMMENT " + Quoting.string(Objects.requireNonNullElse(remarks, ""));
    }

    /** CREATE TABLE takes no informational constraints, so they follow in statements of their own. */
    public static final class CreateTable extends CreateTableGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(CreateTableStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(CreateTableStatement statement, Database database, SqlGeneratorChain chain) {
            String alter = "ALTER TABLE "
                    + database.escapeTableName(null, statement.getSchemaName(), statement.getTableName()) + " ADD ";
            List<UniqueConstraint> uniques = List.copyOf(statement.getUniqueConstraints());
            List<ForeignKeyConstraint> foreignKeys = List.copyOf(statement.getForeignKeyConstraints());
            statement.getUniqueConstraints().clear();
            statement.getForeignKeyConstraints().clear();
            List<Sql> sql = new ArrayList<>(List.of(super.generateSql(statement, database, chain)));
            statement.getUniqueConstraints().addAll(uniques);
            statement.getForeignKeyConstraints().addAll(foreignKeys);
            uniqueClauses(uniques).forEach(clause -> sql.add(new UnparsedSql(alter + clause)));
            foreignKeys.forEach(key -> sql.add(new UnparsedSql(alter + foreignKeyClause(key, database))));
            return sql.toArray(Sql[]::new);
        }
    }

    /** A unique index is an ordinary one, with an informational constraint of the same name. */
    public static final class CreateIndex extends CreateIndexGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(CreateIndexStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(CreateIndexStatement statement, Database database, SqlGeneratorChain chain) {
            String table = database.escapeTableName(null, statement.getTableSchemaName(), statement.getTableName());
            String name = Quoting.name(
                    Objects.requireNonNullElse(statement.getIndexName(), statement.getColumns()[0].getName()));
            String columns = " ("
                    + Quoting.names(Arrays.stream(statement.getColumns())
                            .map(AddColumnConfig::getName)
                            .toList()) + ")";
            Sql index = new UnparsedSql(
                    "CREATE INDEX " + name + " ON " + table + columns + " USING BTREE", getAffectedIndex(statement));
            return Boolean.TRUE.equals(statement.isUnique())
                    ? new Sql[] {
                        index, new UnparsedSql("ALTER TABLE " + table + " ADD CONSTRAINT " + name + " UNIQUE" + columns)
                    }
                    : new Sql[] {index};
        }
    }

    public static final class DropIndex extends DropIndexGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(DropIndexStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(DropIndexStatement statement, Database database, SqlGeneratorChain chain) {
            String alter = "ALTER TABLE "
                    + database.escapeTableName(null, statement.getTableSchemaName(), statement.getTableName());
            String name = Quoting.name(statement.getIndexName());
            return new Sql[] {
                new UnparsedSql(alter + " DROP INDEX " + name, getAffectedIndex(statement)),
                new UnparsedSql(alter + " DROP CONSTRAINT IF EXISTS " + name)
            };
        }
    }

    /** Drops what {@code addPrimaryKey} recorded, under the name that ALTER TABLE gives it if it has none. */
    public static final class DropPrimaryKey extends DropPrimaryKeyGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(DropPrimaryKeyStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(DropPrimaryKeyStatement statement, Database database, SqlGeneratorChain chain) {
            String name = Objects.requireNonNullElse(statement.getConstraintName(), statement.getTableName() + "_pkey");
            return new Sql[] {
                new UnparsedSql("ALTER TABLE "
                        + database.escapeTableName(null, statement.getSchemaName(), statement.getTableName())
                        + " DROP CONSTRAINT " + Quoting.name(name))
            };
        }
    }

    public static final class RenameTable extends RenameTableGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(RenameTableStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(RenameTableStatement statement, Database database, SqlGeneratorChain chain) {
            String table = database.escapeTableName(null, statement.getSchemaName(), statement.getOldTableName());
            return new Sql[] {
                new UnparsedSql("RENAME TABLE " + table + " TO " + Quoting.name(statement.getNewTableName()))
            };
        }
    }

    public static final class TableRemarks extends SetTableRemarksGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(SetTableRemarksStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(SetTableRemarksStatement statement, Database database, SqlGeneratorChain chain) {
            return new Sql[] {
                new UnparsedSql("ALTER TABLE "
                        + database.escapeTableName(null, statement.getSchemaName(), statement.getTableName())
                        + " MODIFY" + comment(statement.getRemarks()))
            };
        }
    }

    public static final class ColumnRemarks extends SetColumnRemarksGenerator {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(SetColumnRemarksStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public Sql[] generateSql(SetColumnRemarksStatement statement, Database database, SqlGeneratorChain chain) {
            String column = " MODIFY COLUMN " + Quoting.name(statement.getColumnName());
            return new Sql[] {
                new UnparsedSql("ALTER TABLE "
                        + database.escapeTableName(null, statement.getSchemaName(), statement.getTableName()) + column
                        + comment(statement.getRemarks()))
            };
        }
    }

    /** For {@code loadUpdateData}, by MySQL's ON DUPLICATE KEY UPDATE. */
    public static final class Upsert extends InsertOrUpdateGeneratorMySQL {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(InsertOrUpdateStatement statement, Database database) {
            return database instanceof DorisLiteDatabase;
        }
    }
}
