package io.dorislite.view;

import static java.util.Objects.requireNonNull;

import io.dorislite.bind.ViewAttributes;
import io.dorislite.catalog.RecordedText;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.catalog.ViewDefinition;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.Environment;
import io.dorislite.function.cast.Casts;
import io.dorislite.rewrite.layout.View;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.ast.QueryBody;
import io.dorislite.sql.ast.Refresh;
import io.dorislite.sql.ast.Select;
import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.ViewChange;
import io.dorislite.sql.parse.Parser;
import io.dorislite.type.DataType;
import io.dorislite.type.value.Value;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores the clauses of CREATE MATERIALIZED VIEW, other than the query, as attributes, and reads them back. */
public final class ViewClauses {
    private static final String TEXT = "clauses";
    private static final String ON_COMMIT = "refresh.on_commit";
    private static final String COMPLETE = "refresh.complete";
    private static final String EVERY_SECONDS = "refresh.every_seconds";
    private static final String STARTS = "refresh.starts";
    private static final String PAUSED = "refresh.paused";
    private static final String LAST_REFRESH = "refresh.last";

    private ViewClauses() {}

    static Map<String, String> attributes(Statement.CreateMaterializedView create, Environment environment) {
        Map<String, String> attributes = new LinkedHashMap<>(
                Map.of(TEXT, text(create, create.columns(), create.refresh(), create.properties())));
        attributes.compute(
                StoragePolicy.PROPERTY, (key, none) -> create.properties().get(key));
        if (create.refresh() != null) {
            putRefresh(attributes, create.refresh(), environment);
        }
        return attributes;
    }

    private static void putRefresh(Map<String, String> attributes, Refresh refresh, Environment environment) {
        attributes.put(ON_COMMIT, Boolean.toString(refresh.trigger() == Refresh.Trigger.COMMIT));
        attributes.put(COMPLETE, Boolean.toString(refresh.complete()));
        if (refresh.schedule() == null) {
            attributes.keySet().removeAll(Set.of(EVERY_SECONDS, STARTS));
        } else {
            Duration every = refresh.schedule().every();
            String starts = refresh.schedule().starts();
            attributes.put(EVERY_SECONDS, Long.toString(every.toSeconds()));
            attributes.put(
                    STARTS,
                    (starts == null ? environment.now().plus(every) : instant("STARTS", starts, environment))
                            .toString());
        }
    }

    /** Reads the time that follows a keyword of a schedule. */
    public static Instant instant(String keyword, String text, Environment environment) {
        Value time = Casts.cast(DataType.STRING, DataType.timestamptz(0), environment)
                .evaluate(List.of(Value.string(text)));
        if (time.isNull()) {
            throw ErrorCode.INVALID_DATETIME.exception(keyword + " needs a date and time, but has '" + text + "'");
        }
        return Instant.EPOCH.plus(time.asLong(), ChronoUnit.MICROS);
    }

    private static String text(
            Statement.CreateMaterializedView create,
            List<String> columns,
            @Nullable Refresh refresh,
            Map<String, String> properties) {
        StringBuilder text = new StringBuilder();
        if (!columns.isEmpty()) {
            text.append(" (").append(Quoting.names(columns)).append(')');
        }
        if (refresh != null) {
            text.append(' ').append(refresh.text());
        }
        text.append(create.key().isEmpty() ? "" : " KEY (" + Quoting.names(create.key()) + ")");
        text.append(create.comment().isEmpty() ? "" : " COMMENT " + Quoting.string(create.comment()));
        if (create.partitionBy() != null) {
            text.append(" PARTITION BY (")
                    .append(Quoting.name(partitionColumn(create.partitionBy()).name()))
                    .append(')');
        }
        if (!properties.isEmpty()) {
            text.append(" PROPERTIES (").append(Quoting.properties(properties)).append(')');
        }
        return text.toString();
    }

    /** Returns the column of PARTITION BY. A {@code date_trunc} is ignored: the view's own key sets the granularity. */
    static Expression.ColumnName partitionColumn(Expression partitionBy) {
        return Stream.concat(Stream.of(partitionBy), partitionBy.children().stream())
                .filter(Expression.ColumnName.class::isInstance)
                .map(Expression.ColumnName.class::cast)
                .findFirst()
                .orElseThrow(() ->
                        ErrorCode.INVALID_STATEMENT.exception("PARTITION BY needs a column, or date_trunc of one"));
    }

    /** Returns the CREATE statement that would recreate the view. */
    static String createStatement(View view) {
        return "CREATE MATERIALIZED VIEW " + Quoting.name(view.name())
                + view.definition().attributes().getOrDefault(TEXT, "") + " AS "
                + view.definition().sql();
    }

    static Statement.CreateMaterializedView parsed(View view) {
        return (Statement.CreateMaterializedView) Parser.stored(createStatement(view));
    }

    /**
     * Returns the view's definition with a new query text, as after a rename. The view's columns must keep their names, so if the new
     * select list would name them differently, an explicit column list is added to the stored CREATE clauses.
     */
    static ViewDefinition withSql(View view, String sql) {
        ViewDefinition old = view.definition();
        Map<String, String> attributes = new LinkedHashMap<>(old.attributes());
        List<String> names = ViewAttributes.of(old).columnNames();
        if (attributes.containsKey(TEXT)
                && !labels(Parser.query(sql)).equals(labels(Parser.query(old.sql())))
                && names.stream().allMatch(name -> name.length() <= Parser.MAX_NAME_LENGTH)) {
            Statement.CreateMaterializedView create = parsed(view);
            attributes.put(TEXT, text(create, names, create.refresh(), create.properties()));
        }
        return new ViewDefinition(sql, attributes, old.tables(), old.incremental());
    }

    /** Returns the column names that the select list produces. */
    private static List<String> labels(QueryBody body) {
        if (body instanceof Query query) {
            return labels(query.body());
        }
        if (body instanceof QueryBody.SetOperation operation) {
            return labels(operation.inputs().get(0));
        }
        return body instanceof Select select
                ? select.items().stream()
                        .map(item -> item instanceof Select.Output output ? output.label() : "*")
                        .toList()
                : List.of();
    }

    static ViewDefinition withProperties(View view, Map<String, String> changed) {
        Statement.CreateMaterializedView create = parsed(view);
        Map<String, String> properties = new LinkedHashMap<>(create.properties());
        properties.putAll(changed);
        properties.remove(StoragePolicy.PROPERTY, "");
        ViewDefinition old = view.definition();
        Map<String, String> attributes = new LinkedHashMap<>(old.attributes());
        attributes.put(TEXT, text(create, create.columns(), create.refresh(), properties));
        attributes.compute(StoragePolicy.PROPERTY, (key, was) -> properties.get(key));
        return new ViewDefinition(old.sql(), attributes, old.tables(), old.incremental());
    }

    static ViewDefinition rescheduled(View view, ViewChange.Reschedule change, Environment environment) {
        Statement.CreateMaterializedView create = parsed(view);
        Refresh refresh = change.applyTo(requireNonNull(create.refresh()));
        ViewDefinition old = view.definition();
        Map<String, String> attributes = new LinkedHashMap<>(old.attributes());
        attributes.put(TEXT, text(create, create.columns(), refresh, create.properties()));
        attributes.put(COMPLETE, Boolean.toString(refresh.complete()));
        if (change.trigger() != null) {
            putRefresh(attributes, refresh, environment);
        }
        return new ViewDefinition(old.sql(), attributes, old.tables(), false);
    }

    static ViewDefinition paused(ViewDefinition view, boolean paused) {
        Map<String, String> attributes = new LinkedHashMap<>(view.attributes());
        attributes.compute(PAUSED, (key, was) -> paused ? "true" : null);
        return new ViewDefinition(view.sql(), attributes, view.tables(), false);
    }

    static boolean isPaused(ViewDefinition view) {
        return view.attributes().containsKey(PAUSED);
    }

    static boolean refreshesOnCommit(ViewDefinition view) {
        return Boolean.parseBoolean(view.attributes().get(ON_COMMIT)) && !isPaused(view);
    }

    static boolean refreshesCompletely(ViewDefinition view) {
        return Boolean.parseBoolean(view.attributes().get(COMPLETE));
    }

    /** Returns the first scheduled time after the view's last refresh, or empty if the view has no schedule or is paused. */
    static Optional<Instant> nextDue(ViewDefinition view) {
        return Optional.ofNullable(view.attributes().get(EVERY_SECONDS))
                .filter(recorded -> !isPaused(view))
                .map(recorded -> RecordedText.read(EVERY_SECONDS, recorded, text -> {
                    long every = Long.parseLong(text);
                    Instant starts = RecordedText.read(STARTS, view.attributes().get(STARTS), Instant::parse);
                    Instant last = lastRefresh(view).orElse(Instant.MIN);
                    return last.isBefore(starts)
                            ? starts
                            : starts.plusSeconds((Duration.between(starts, last).toSeconds() / every + 1) * every);
                }));
    }

    static Optional<Instant> lastRefresh(ViewDefinition view) {
        return Optional.ofNullable(view.attributes().get(LAST_REFRESH))
                .map(text -> RecordedText.read(LAST_REFRESH, text, Instant::parse));
    }

    static ViewDefinition refreshedAt(ViewDefinition view, Instant time) {
        Map<String, String> attributes = new LinkedHashMap<>(view.attributes());
        attributes.put(LAST_REFRESH, time.toString());
        return new ViewDefinition(view.sql(), attributes, view.tables(), false);
    }
}
