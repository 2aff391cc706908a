package io.dorislite.bind;

import io.dorislite.access.Rights;
import io.dorislite.bind.name.TemporaryTables;
import io.dorislite.catalog.Catalog;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.Operator;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Environment;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Relation;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Everything but its text on which a query's meaning depends, and the token that cancels its planning.
 *
 * @param variables gives a variable's value, or throws if there is no such variable
 * @param targets for a write, the types of the table columns that receive the query's first columns; otherwise empty
 * @param javaFunctions those that the application has registered, by lower-case name; a stored definition gets none
 * @param rights limit what the query may read, also through views
 */
public record BindContext(
        Catalog catalog,
        Environment environment,
        List<Value> parameters,
        Function<Expression.Variable, Value> variables,
        SystemTables systemTables,
        Function<Relation.TableFunction, Optional<TableSource>> tableSources,
        Cancellation cancellation,
        List<DataType> targets,
        Rights rights,
        TemporaryTables temporaryTables,
        Map<String, BoundScalar> javaFunctions) {

    @SuppressWarnings("UnnecessaryLambda") // Its identity marks the context of a definition.
    private static final Function<Expression.Variable, Value> NO_VARIABLES = variable -> {
        throw ErrorCode.INVALID_STATEMENT.exception(
                "A stored definition cannot use the variable `" + variable.name() + "`");
    };

    /** The context of the database's own work, which may read everything. */
    public BindContext(
            Catalog catalog,
            Environment environment,
            List<Value> parameters,
            Function<Expression.Variable, Value> variables,
            SystemTables systemTables,
            Function<Relation.TableFunction, Optional<TableSource>> tableSources,
            Cancellation cancellation) {
        this(
                catalog,
                environment,
                parameters,
                variables,
                systemTables,
                tableSources,
                cancellation,
                List.of(),
                Rights.ADMIN,
                TemporaryTables.NONE,
                Map.of());
    }

    /** A table function that depends on the session, such as one that reads files. */
    public interface TableSource {
        /** Returns the function's rows, with at least the columns whose names {@code required} accepts. */
        SourceRows rows(Predicate<String> required);
    }

    /** @param label the name under which EXPLAIN shows this source */
    public record SourceRows(String label, List<String> names, Operator rows, double estimatedCount) {}

    /** Tables that are computed from the catalog when they are read. */
    public interface SystemTables {
        Optional<SystemTable> find(String database, String name);
    }

    public record SystemTable(List<String> names, List<DataType> types, List<List<Value>> rows) {}

    public BindContext withCatalog(Catalog other) {
        return new BindContext(
                other,
                environment,
                parameters,
                variables,
                systemTables,
                tableSources,
                cancellation,
                targets,
                rights,
                temporaryTables,
                javaFunctions);
    }

    public BindContext withRights(Rights other) {
        return new BindContext(
                catalog,
                environment,
                parameters,
                variables,
                systemTables,
                tableSources,
                cancellation,
                targets,
                other,
                temporaryTables,
                javaFunctions);
    }

    BindContext withParameter(int index, Value value) {
        List<Value> changed = new ArrayList<>(parameters);
        changed.set(index, value);
        return new BindContext(
                catalog,
                environment,
                changed,
                variables,
                systemTables,
                tableSources,
                cancellation,
                targets,
                rights,
                temporaryTables,
                javaFunctions);
    }

    /** The same context for a query whose first columns are written to columns of these types. */
    public BindContext writingTo(List<DataType> types) {
        return new BindContext(
                catalog,
                environment,
                parameters,
                variables,
                systemTables,
                tableSources,
                cancellation,
                types,
                rights,
                temporaryTables,
                javaFunctions);
    }

    /** Whether this is the context of a stored definition, which belongs to no connection or statement. */
    boolean isOfDefinition() {
        return variables.equals(NO_VARIABLES);
    }

    Value parameter(int index) {
        if (index >= parameters.size()) {
            throw ErrorCode.MISSING_PARAMETER.exception("Parameter " + (index + 1) + " has no value");
        }
        return parameters.get(index);
    }

    /** The context for binding a stored definition, which may use no parameter, variable, system table or file. */
    public static BindContext ofDefinition(Catalog catalog, Environment environment) {
        return new BindContext(
                catalog,
                environment,
                List.of(),
                NO_VARIABLES,
                (database, name) -> Optional.empty(),
                function -> {
                    throw ErrorCode.INVALID_STATEMENT.exception("A materialized view cannot read " + function.name()
                            + "(): it would never know when its rows change. Load them into a table");
                },
                new Cancellation());
    }
}
