package io.dorislite.sql.parse;

import io.dorislite.sql.Keywords;
import io.dorislite.sql.ast.Alteration;
import io.dorislite.sql.ast.ColumnDefinition;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import io.dorislite.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the statements that rename, or that change a table's columns, indexes, comments and properties. */
final class AlterParser {
    /** The words after ADD, DROP, MODIFY or ALTER that name another kind of thing than a column. */
    private static final Set<String> OTHER_OBJECTS = Keywords.setOf("""
            CHECK CONSTRAINT FOREIGN FULLTEXT INDEX KEY PARTITION PARTITIONS PRIMARY ROLLUP TEMPORARY UNIQUE""");

    private final TokenStream tokens;
    private final TableParser tables;

    AlterParser(TokenStream tokens, TableParser tables) {
        this.tokens = tokens;
        this.tables = tables;
    }

    /** Reads what follows ALTER TABLE and the table's name. */
    Statement alter(TableName table) {
        if (tokens.accept("RENAME")) {
            return rename(table);
        }
        if (tokens.accept("REPLACE", "WITH", "TABLE")) {
            return new Statement.ReplaceTable(table, tokens.tableName(), tokens.optionalProperties());
        }
        if (tokens.at("ADD")
                && Set.of("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN")
                        .contains(tokens.peek(1).key())) {
            tokens.next();
            return constraint(table);
        }
        if (tokens.accept("DROP", "CONSTRAINT")) {
            boolean ifExists = tokens.accept("IF", "EXISTS");
            return new Statement.DropConstraint(table, tokens.name("a constraint's name"), ifExists);
        }
        List<Alteration> alterations = new ArrayList<>();
        List<Statement.RollupChange> ofRollups = new ArrayList<>();
        do {
            int first = alterations.size();
            clause(alterations);
            if (tokens.acceptAny("TO", "IN", "FROM")) {
                ofRollup(alterations, first, ofRollups);
            }
            for (String key : tokens.optionalProperties().keySet()) {
                // Doris's timeout is accepted and ignored: a job here runs until it ends or is cancelled.
                if (!key.equals("timeout")) {
                    throw tokens.unsupported("The property \"" + key + "\" of a clause of ALTER TABLE");
                }
            }
        } while (tokens.accept(","));
        tables.refuseKey();
        Statement.AlterTable alter = new Statement.AlterTable(table, List.copyOf(alterations));
        return ofRollups.isEmpty() ? alter : new Statement.AlterRollups(alter, List.copyOf(ofRollups));
    }

    /** A constraint without a name gets the one that PostgreSQL would give it. */
    private Statement constraint(TableName table) {
        String given = tokens.accept("CONSTRAINT") ? tokens.name("a constraint's name") : null;
        tokens.refuse("A CHECK constraint", "CHECK");
        String kind = tokens.expectAny("PRIMARY", "UNIQUE", "FOREIGN");
        if (!kind.equals("UNIQUE")) {
            tokens.expect("KEY");
        }
        List<String> columns = tokens.names("a column name");
        String name = given != null
                ? given
                : table.name()
                        + switch (kind) {
                            case "PRIMARY" -> "_pkey";
                            case "UNIQUE" -> "_" + String.join("_", columns) + "_key";
                            default -> "_" + String.join("_", columns) + "_fkey";
                        };
        if (name.length() > Parser.MAX_NAME_LENGTH) {
            throw tokens.unsupported("A constraint on so many columns without CONSTRAINT and a name");
        }
        TableName referenced = null;
        List<String> referencedColumns = List.of();
        if (kind.equals("FOREIGN")) {
            tokens.expect("REFERENCES");
            referenced = tokens.tableName();
            referencedColumns = tokens.names("a column name");
            while (tokens.accept("ON", "DELETE") || tokens.accept("ON", "UPDATE")) {
                if (!tokens.accept("NO", "ACTION") && !tokens.accept("RESTRICT")) {
                    throw tokens.unsupported("A foreign key's action other than NO ACTION or RESTRICT");
                }
            }
        }
        tokens.accept("NOT", "ENFORCED");
        return new Statement.AddConstraint(table, name, kind, columns, referenced, referencedColumns);
    }

    /** Moves the clause that was just read, which starts at {@code first}, to the changes of a rollup. A new column also goes to the table. */
    private void ofRollup(List<Alteration> alterations, int first, List<Statement.RollupChange> changes) {
        String rollup = tokens.name("a rollup's name");
        List<Alteration> clause = alterations.subList(first, alterations.size());
        for (Alteration each : clause) {
            if (!(each instanceof Alteration.AddColumn
                    || each instanceof Alteration.DropColumn
                    || each instanceof Alteration.Reorder)) {
                throw tokens.unsupported("A change to a rollup other than ADD COLUMN, DROP COLUMN and ORDER BY");
            }
            changes.add(new Statement.RollupChange(rollup, each));
        }
        clause.removeIf(each -> !(each instanceof Alteration.AddColumn));
    }

    /** Reads what follows CREATE INDEX. */
    Statement createIndex() {
        boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
        String name = tokens.name("an index's name");
        tokens.expect("ON");
        return new Statement.AlterTable(tokens.tableName(), List.of(tables.indexBody(name, ifNotExists)));
    }

    Statement buildIndex() {
        tokens.expect("BUILD", "INDEX");
        Alteration build = new Alteration.BuildIndex(tokens.at("ON") ? null : tokens.name("an index's name"));
        tokens.expect("ON");
        TableName table = tokens.tableName();
        if (tokens.acceptAny("PARTITION", "PARTITIONS")) {
            tokens.names("a partition name");
        }
        return new Statement.AlterTable(table, List.of(build));
    }

    /** Reads what follows DROP INDEX. */
    Statement dropIndex() {
        Alteration drop = droppedIndex();
        tokens.expect("ON");
        return new Statement.AlterTable(tokens.tableName(), List.of(drop));
    }

    private Alteration droppedIndex() {
        boolean ifExists = tokens.accept("IF", "EXISTS");
        return new Alteration.DropIndex(tokens.name("an index's name"), ifExists);
    }

    private Statement rename(TableName table) {
        for (Statement.Renamed what :
                List.of(Statement.Renamed.COLUMN, Statement.Renamed.ROLLUP, Statement.Renamed.PARTITION)) {
            if (tokens.accept(what.name())) {
                String name = tokens.name("the present name");
                return new Statement.Rename(table, what, name, newName());
            }
        }
        return new Statement.Rename(table, Statement.Renamed.TABLE, table.name(), newName());
    }

    private String newName() {
        if (tokens.peek(1).kind() == Token.Kind.WORD || tokens.peek(1).kind() == Token.Kind.QUOTED_NAME) {
            tokens.accept("TO");
        }
        return tokens.name("the new name");
    }

    private void clause(List<Alteration> alterations) {
        if (tokens.accept("ADD", "INDEX")) {
            alterations.add(tables.index());
        } else if (tokens.accept("DROP", "INDEX")) {
            alterations.add(droppedIndex());
        } else if (tokens.accept("MODIFY", "COMMENT")) {
            alterations.add(new Alteration.CommentTable(tokens.string("a comment")));
        } else if (acceptOfColumn("ADD")) {
            boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
            if (tokens.at("(")) {
                tokens.parenthesized(tables::column)
                        .forEach(column -> alterations.add(new Alteration.AddColumn(column, ifNotExists, null)));
            } else {
                alterations.add(new Alteration.AddColumn(tables.column(), ifNotExists, place()));
            }
        } else if (acceptOfColumn("DROP")) {
            boolean ifExists = tokens.accept("IF", "EXISTS");
            alterations.add(new Alteration.DropColumn(tokens.name("a column name"), ifExists));
        } else if (acceptOfColumn("MODIFY")) {
            alterations.add(
                    tokens.peek(1).is("COMMENT")
                            ? new Alteration.CommentColumn(tokens.name("a column name"), tables.optionalComment())
                            : new Alteration.ModifyColumn(tables.column(), place()));
        } else if (acceptOfColumn("ALTER")) {
            alterations.add(new Alteration.AlterColumn(tokens.name("a column name"), columnChange()));
        } else if (tokens.accept("ORDER", "BY")) {
            alterations.add(new Alteration.Reorder(tokens.names("a column name")));
        } else if (tokens.accept("SET")) {
            alterations.add(new Alteration.SetProperties(tokens.properties()));
        } else if (Set.of("ADD", "DROP", "MODIFY", "REPLACE", "ENABLE", "ALTER")
                .contains(tokens.peek().key())) {
            throw tokens.unsupported(
                    "ALTER TABLE " + tokens.peek().key() + " " + tokens.peek(1).key());
        } else {
            throw tokens.expected("ADD, DROP, MODIFY, ORDER BY, RENAME, REPLACE WITH TABLE or SET");
        }
    }

    /** Consumes the verb if it applies to a column, and the word COLUMN, which is optional. */
    private boolean acceptOfColumn(String verb) {
        return tokens.accept(verb, "COLUMN")
                || (!OTHER_OBJECTS.contains(tokens.peek(1).key())
                        && !tokens.at("MODIFY", "ENGINE", "TO")
                        && tokens.accept(verb));
    }

    private UnaryOperator<ColumnDefinition> columnChange() {
        if (tokens.accept("SET", "DEFAULT")) {
            Expression value = tables.defaultValue();
            return column -> column.withDefault(value);
        } else if (tokens.accept("DROP", "DEFAULT")) {
            return column -> column.withDefault(null);
        } else if (tokens.accept("SET", "NOT", "NULL")) {
            return column -> column.withNullable(false);
        } else if (tokens.accept("DROP", "NOT", "NULL")) {
            return column -> column.withNullable(true);
        } else if (tokens.accept("SET", "DATA", "TYPE") || tokens.accept("TYPE")) {
            DataType type = new TypeParser(tokens).type();
            return column -> column.withType(type);
        }
        throw tokens.expected("SET DEFAULT, DROP DEFAULT, SET NOT NULL, DROP NOT NULL or TYPE");
    }

    private Alteration.@Nullable Place place() {
        if (tokens.accept("FIRST")) {
            return new Alteration.Place(null);
        }
        return tokens.accept("AFTER") ? new Alteration.Place(tokens.name("a column name")) : null;
    }
}
