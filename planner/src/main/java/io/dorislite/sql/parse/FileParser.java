package io.dorislite.sql.parse;

import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.Relation;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the statements that move rows between tables and files. */
final class FileParser {
    private final TokenStream tokens;
    private final QueryParser queries;

    FileParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
    }

    Statement copy() {
        tokens.expect("COPY");
        if (tokens.at("(")) {
            Query query = queries.parenthesized();
            tokens.expect("TO");
            return new Statement.CopyTo(query, path(), tokens.optionalProperties());
        }
        TableName table = tokens.tableName();
        List<String> columns = tokens.at("(") ? tokens.names("a column name") : List.of();
        if (tokens.expectAny("FROM", "TO").equals("TO")) {
            Query all = Query.of(new Relation.Named(table, List.of(), null, null), columns);
            return new Statement.CopyTo(all, path(), tokens.optionalProperties());
        }
        Statement.FieldList fields = new Statement.FieldList(columns, List.of());
        return load(table, List.of(), fields, path(), tokens.optionalProperties(), Statement.LoadForm.COPY);
    }

    /** Reads LOAD DATA. Its MySQL-style format clauses, such as FIELDS TERMINATED BY, are turned into the equivalent properties. */
    Statement loadData() {
        tokens.expect("LOAD");
        tokens.refuse("LOAD LABEL (a broker load; use COPY or LOAD DATA)", "LABEL");
        tokens.expect("DATA");
        Statement.LoadForm form =
                tokens.accept("LOCAL") ? Statement.LoadForm.LOAD_DATA_LOCAL : Statement.LoadForm.LOAD_DATA;
        tokens.expect("INFILE");
        String path = path();
        tokens.expect("INTO", "TABLE");
        TableName table = queries.relations().withTemporaryMark(tokens.tableName());
        List<String> partitions = queries.relations().optionalPartitions();
        Map<String, String> properties = new HashMap<>();
        if (tokens.acceptAny("COLUMNS", "FIELDS")) {
            clause(properties, "column_separator", "TERMINATED", "BY");
            tokens.accept("OPTIONALLY");
            clause(properties, "enclose", "ENCLOSED", "BY");
            clause(properties, "escape", "ESCAPED", "BY");
        }
        clause(properties, "line_delimiter", "LINES", "TERMINATED", "BY");
        if (tokens.accept("IGNORE")) {
            properties.put("skip_lines", String.valueOf(tokens.integer("a number of lines")));
            tokens.expectAny("LINES", "ROWS");
        }
        List<String> fields = tokens.at("(") ? tokens.names("a field's name") : List.of();
        List<Statement.Assignment> assignments = !tokens.accept("SET")
                ? List.of()
                : tokens.at("(") ? tokens.parenthesized(this::assignment) : tokens.commaSeparated(this::assignment);
        properties.putAll(tokens.optionalProperties());
        return load(table, partitions, new Statement.FieldList(fields, assignments), path, properties, form);
    }

    private void clause(Map<String, String> properties, String property, String... words) {
        if (tokens.accept(words)) {
            properties.put(property, tokens.string("some characters"));
        }
    }

    private static Statement load(
            TableName table,
            List<String> partitions,
            Statement.FieldList fields,
            String path,
            Map<String, String> given,
            Statement.LoadForm form) {
        Map<String, String> properties = new HashMap<>(given);
        String label = properties.remove("label");
        Statement.Copy copy = new Statement.Copy(table, partitions, fields, path, Map.copyOf(properties), form);
        return label == null ? copy : new Statement.Labelled(label, table, copy);
    }

    /** Reads the value of a load's {@code columns} property, such as {@code a, tmp, b = tmp * 2}. */
    Statement.FieldList fieldList() {
        List<String> fields = new ArrayList<>();
        List<Statement.Assignment> assignments = new ArrayList<>();
        do {
            if (tokens.peek(1).is("=")) {
                assignments.add(assignment());
            } else {
                fields.add(tokens.name("a field's name"));
            }
        } while (tokens.accept(","));
        return new Statement.FieldList(fields, assignments);
    }

    private Statement.Assignment assignment() {
        Position position = tokens.position();
        Expression.ColumnName column = new Expression.ColumnName(List.of(), tokens.name("a column name"), position);
        tokens.expect("=");
        return new Statement.Assignment(column, queries.expressions().expression());
    }

    /** Makes a statement of a query that has been read, and reads its INTO OUTFILE clause if there is one. */
    Statement retrieve(Query query) {
        if (!tokens.accept("INTO", "OUTFILE")) {
            return new Statement.Retrieve(query);
        }
        String path = path();
        Map<String, String> properties = new HashMap<>();
        if (tokens.accept("FORMAT", "AS")) {
            properties.put("format", tokens.propertyText("a format, such as CSV"));
        }
        properties.putAll(tokens.optionalProperties());
        return new Statement.Outfile(query, path, Map.copyOf(properties));
    }

    Statement wholeDatabase() {
        String verb = tokens.next().key();
        tokens.refuse(verb + " TABLE (use COPY)", "TABLE");
        tokens.refuse(verb + " SNAPSHOT (use " + verb + " DATABASE)", "SNAPSHOT");
        tokens.expect("DATABASE", verb.equals("IMPORT") ? "FROM" : "TO");
        String directory = tokens.string("a directory's path");
        Map<String, String> properties = tokens.optionalProperties();
        return switch (verb) {
            case "IMPORT" -> new Statement.ImportDatabase(directory, properties);
            case "EXPORT" -> new Statement.ExportDatabase(directory, properties);
            default -> new Statement.BackupDatabase(directory, properties);
        };
    }

    Statement restore() {
        tokens.expect("RESTORE");
        tokens.refuse("RESTORE SNAPSHOT (use RESTORE DATABASE)", "SNAPSHOT");
        tokens.expect("DATABASE", "FROM");
        String location = tokens.string("the location that the database was published to");
        Expression time = tokens.accept("AS", "OF") ? queries.expressions().expression() : null;
        tokens.expect("TO");
        return new Statement.RestoreDatabase(
                location, time, tokens.string("a directory's path"), tokens.optionalProperties());
    }

    Statement summarize() {
        tokens.expect("SUMMARIZE");
        return new Statement.Summarize(
                queries.atQuery()
                        ? queries.query()
                        : Query.of(queries.relations().relations(), List.of()));
    }

    /** Reads {@code 'path' [PROPERTIES (...)]}, and returns it as the properties of the table function {@code file}. */
    static Map<String, String> fileProperties(TokenStream tokens) {
        String path = tokens.string("a file's path");
        Map<String, String> properties =
                new HashMap<>(tokens.at("PROPERTIES", "(") ? tokens.optionalProperties() : Map.of());
        properties.put(Relation.TableFunction.FILE_PATH, path);
        return Map.copyOf(properties);
    }

    /**
     * Speeds up a preview such as {@code SELECT * FROM 'path' LIMIT 10} by setting {@code sample_rows}: the inferred column
     * types need fit only the rows that are returned, so the rest of the file is not read. Other queries are returned
     * unchanged.
     */
    static Query previewing(Query query) {
        if (query.body() instanceof Select select
                && select.from() instanceof Relation.TableFunction file
                && file.name().equals(Relation.TableFunction.FILE)
                && query.orderBy().isEmpty()
                && query.limit() instanceof Expression.Literal limit
                && !(query.offset() instanceof Expression.Parameter)
                && select.equals(Select.of(select.items(), file, null))
                && select.items().stream()
                        .allMatch(item -> item instanceof Select.Output output
                                ? output.expression() instanceof Expression.ColumnName
                                : ((Select.Star) item).replaced().isEmpty())) {
            double rows = (double) limit.value().asLong()
                    + (query.offset() instanceof Expression.Literal offset
                            ? offset.value().asLong()
                            : 0);
            Map<String, String> properties = new HashMap<>(file.properties());
            properties.putIfAbsent("sample_rows", String.valueOf((long) Math.min(rows, 1e17)));
            Relation sampled = new Relation.TableFunction(
                    file.name(), Map.copyOf(properties), file.alias(), file.columns(), file.position());
            return new Query(query.with(), Select.of(select.items(), sampled, null), List.of(), limit, query.offset());
        }
        return query;
    }

    private String path() {
        return tokens.string("a file's path");
    }
}
