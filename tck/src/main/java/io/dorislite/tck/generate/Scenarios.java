package io.dorislite.tck.generate;

import io.dorislite.tck.dialect.Speller;
import io.dorislite.tck.engine.Engine;
import io.dorislite.tck.scenario.Step;
import io.dorislite.tck.scenario.Table;
import io.dorislite.tck.tree.Comparisons;
import io.dorislite.tck.tree.Query;
import io.dorislite.tck.tree.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes one scenario: a few tables, then rounds of writes and queries. */
public final class Scenarios {
    /** What most queries are like. */
    public enum Focus {
        /** Drawn from all of SQL. */
        QUERIES,
        /** Derived from materialized views. */
        VIEWS,
        /** Drawn from all of SQL, declared as views, and asked again after every write. */
        UPKEEP,
        /** Those of the first two by turns, each put to the advisor. */
        ADVICE
    }

    private static final int ROUNDS = 10;
    private static final int QUERIES_PER_ROUND = 10;

    private final Dice dice;
    private final Focus focus;
    private final boolean reopens;
    private final Schema schema;
    private final Queries queries;
    private final Writes writes;
    private final List<Step> steps = new ArrayList<>();
    private final List<Step> settings = new ArrayList<>();
    private final List<View> views = new ArrayList<>();
    private final Map<String, List<Table.Partition>> followed = new HashMap<>();
    private final Set<String> staleViews = new HashSet<>();
    private final List<Step.Check> asked = new ArrayList<>();

    private Scenarios(long seed, Focus focus) {
        this.dice = new Dice(seed);
        this.focus = focus;
        this.reopens = dice.chance(0.3);
        this.schema = new Schema(dice);
        this.queries = new Queries(dice, schema);
        this.writes = new Writes(dice, schema, queries.expressions());
    }

    public static List<Step> generate(long seed, Focus focus) {
        return generate(seed, focus, false, 0);
    }

    /**
     * {@code spills} forces operators to spill. {@code workers}, unless it is 0, runs each query on so many threads, with a morsel
     * for each row. Neither changes a table or a query.
     */
    public static List<Step> generate(long seed, Focus focus, boolean spills, int workers) {
        if (focus == Focus.ADVICE) {
            return advised(generate(seed, seed % 2 == 0 ? Focus.QUERIES : Focus.VIEWS, spills, workers));
        }
        Scenarios scenario = new Scenarios(seed, focus);
        if (spills) {
            scenario.settings.add(new Step.Command("SET enable_force_spill = true"));
            scenario.settings.add(new Step.Command("SET batch_size = " + (2 + Math.floorMod(seed, 4))));
        }
        scenario.setUp(
                workers == 0
                        ? List.of()
                        : List.of(
                                new Step.Command("SET batch_size = 1"),
                                new Step.Command("SET parallel_pipeline_task_num = " + workers)));
        if (focus == Focus.UPKEEP) {
            scenario.declareQueries();
        }
        for (int round = 0; round < ROUNDS; round++) {
            scenario.round();
        }
        return scenario.steps;
    }

    /** Creating a view would commit an open transaction, so the queries in one are left out. */
    private static List<Step> advised(List<Step> steps) {
        List<Step> advised = new ArrayList<>();
        boolean inTransaction = false;
        for (Step step : steps) {
            if (step instanceof Step.Boundary boundary) {
                inTransaction = boundary.statement().equals("BEGIN");
            }
            if (step instanceof Step.Reopen) {
                advised.add(new Step.Advise(null));
            }
            if (!(step instanceof Step.Check check)) {
                advised.add(step);
            } else if (!inTransaction) {
                advised.add(new Step.Advise(check.query()));
            }
        }
        advised.add(new Step.Advise(null));
        return advised;
    }

    private void setUp(List<Step.Command> overrides) {
        if (dice.chance(0.4)) {
            settings.add(new Step.Command("SET batch_size = " + dice.word("1", "3", "7")));
        }
        if (dice.chance(0.2)) {
            settings.add(new Step.Command("SET parallel_pipeline_task_num = " + dice.word("1", "4")));
        }
        settings.addAll(overrides);
        steps.addAll(settings);
        for (Table table : dice.repeat(2, 3, new Tables(dice)::table)) {
            steps.add(new Step.Create(table));
            schema.loaded(table, 0);
        }
        boolean large = dice.chance(0.06);
        for (Table table : schema.tables()) {
            // Some tables must have more rows than a wide window frame.
            int mostRows = focus == Focus.QUERIES && dice.chance(0.2) ? 40 : 9;
            for (int loads = dice.chance(0.07) ? 0 : dice.between(1, 3); loads > 0; loads--) {
                steps.add(writes.insert(table, large ? dice.between(1_000, 3_000) : dice.between(3, mostRows), false));
                outdateRefreshedViews();
            }
            large = false;
            if (dice.chance(0.3)) {
                declareView();
            }
        }
        for (int count = focus == Focus.VIEWS ? dice.between(2, 4) : 1; count > 0; count--) {
            declareView();
        }
        for (int count = focus == Focus.QUERIES ? dice.between(0, 2) : 0; count > 0; count--) {
            Schema.Named view = queries.definition(dice.name("ov"));
            steps.add(new Step.Command(
                    "CREATE VIEW " + view.name() + " AS " + Speller.spell(view.query(), Engine.DORIS_LITE)));
            schema.views().add(view);
        }
    }

    private void declareView() {
        Views.Declared declared = new Views(dice, schema, queries.expressions()).declare();
        steps.add(new Step.Command(declared.statement()));
        views.add(declared.view());
        followed.put(declared.view().name(), declared.followed());
    }

    private void declareQueries() {
        for (Query query : dice.repeat(QUERIES_PER_ROUND, QUERIES_PER_ROUND, queries::statement)) {
            String name = dice.name("mv");
            steps.add(new Step.Command(
                    "CREATE MATERIALIZED VIEW " + name + " AS " + Speller.spell(query, Engine.DORIS_LITE)));
            asked.add(new Step.Check(query, new Step.Target(name, name, true)));
        }
    }

    private void round() {
        ask(QUERIES_PER_ROUND);
        Table table = dice.pick(schema.tables());
        int event = dice.between(0, 19);
        if (event < 3) {
            steps.add(new Step.Boundary("BEGIN"));
            dice.repeat(1, 3, () -> dice.pick(schema.tables()))
                    .forEach(written -> write(written, List.of(writes.change(written))));
            if (dice.chance(0.4)) {
                write(table, List.of(new Step.Undone(writes.change(table))));
            }
            ask(3);
            steps.add(new Step.Boundary(dice.word("COMMIT", "COMMIT", "ROLLBACK")));
            schema.tables().forEach(this::checkRows);
        } else if (event < 5) {
            write(table, writes.replace(table));
        } else {
            write(table, dice.repeat(1, 3, () -> writes.change(table)));
        }
        if (focus != Focus.UPKEEP && dice.chance(0.3)) {
            steps.add(new Alterations(dice, schema).change(dice.pick(schema.tables())));
            schema.tables().forEach(this::checkRows);
        }
        if (dice.chance(0.2)) {
            steps.add(new Step.Command("ADMIN COMPACT TABLE " + table.name()));
        }
        steps.add(new Step.Command("ADMIN CHECK TABLE " + table.name()));
        if (reopens && dice.chance(0.3)) {
            steps.add(new Step.Reopen());
            steps.addAll(settings);
        }
        if (focus == Focus.VIEWS) {
            tendViews();
            views.stream()
                    .filter(view -> view.reads(table))
                    .forEach(view ->
                            steps.add(new Step.Check(view.whole(), new Step.Target(view.name(), view.hint(), false))));
        }
    }

    private void tendViews() {
        for (View view : views) {
            List<Table.Partition> partitions = followed.getOrDefault(view.name(), List.of());
            if (!partitions.isEmpty() && dice.chance(0.5)) {
                steps.add(new Step.Command("REFRESH MATERIALIZED VIEW " + view.name() + " PARTITIONS ("
                        + dice.pick(partitions).name() + ")"));
            } else if (staleViews.contains(view.name()) && dice.chance(0.6)) {
                steps.add(
                        new Step.Command("REFRESH MATERIALIZED VIEW " + view.name() + dice.word(" AUTO", " COMPLETE")));
                staleViews.remove(view.name());
            }
            if (view.time() != null && view.aggregates() && dice.chance(0.15)) {
                ViewQueries.sweep(dice, schema, queries, view)
                        .forEach(query ->
                                steps.add(new Step.Check(query, new Step.Target(view.name(), view.hint(), false))));
            }
        }
        if (dice.chance(0.15)) {
            declareView();
        }
        if (dice.chance(0.05)) {
            // A refreshed view may hold any query. Read by name before the next write, it is that query.
            Schema.Named any = queries.definition(dice.name("mv"));
            String alias = dice.name("x");
            steps.add(new Step.Command(
                    "CREATE MATERIALIZED VIEW " + any.name() + " BUILD IMMEDIATE REFRESH COMPLETE ON MANUAL AS "
                            + Speller.spell(any.query(), Engine.DORIS_LITE)));
            steps.add(new Step.Check(
                    Query.Select.of(
                            any.query().columns(alias), new Relation.View(any.name(), any::query, alias), List.of()),
                    null));
            Step.Check same = new Step.Check(any.query(), new Step.Target(any.name(), any.name(), false));
            steps.add(same);
            asked.add(same);
        }
    }

    private void write(Table table, List<Step> statements) {
        steps.addAll(statements);
        outdateRefreshedViews();
        checkRows(table);
    }

    private void outdateRefreshedViews() {
        views.stream()
                .filter(view -> view.maintenance() == View.Maintenance.REFRESHED)
                .forEach(view -> staleViews.add(view.name()));
    }

    /** Reads a whole table, so that a faulty write shows at once and in its simplest form. */
    private void checkRows(Table table) {
        Source source = schema.source(table);
        steps.add(new Step.Check(Query.Select.of(source.columns(), source.relation(), List.of()), null));
    }

    private void ask(int count) {
        if (focus == Focus.UPKEEP) {
            steps.addAll(asked);
            return;
        }
        for (int left = count; left > 0; left--) {
            if (!asked.isEmpty() && dice.chance(0.08)) {
                Step.Check earlier = dice.pick(asked);
                boolean prepared = dice.chance(0.4);
                steps.addAll(dice.repeat(
                        1, Comparisons.in(earlier.query()).isEmpty() ? 1 : 4, () -> again(earlier, prepared)));
            } else {
                Step.Check check = dice.chance(focus == Focus.VIEWS ? 0.97 : 0.03)
                        ? derived(dice.pick(views))
                        : new Step.Check(queries.statement(), null);
                steps.add(check);
                asked.add(check);
            }
        }
    }

    /** An earlier query, which may have a cached plan, over the present rows and often with other literals. */
    private Step again(Step.Check earlier, boolean prepared) {
        Step.Target target = earlier.target();
        return new Step.Check(
                dice.chance(0.85) ? queries.expressions().withOtherLiterals(earlier.query()) : earlier.query(),
                target == null ? null : new Step.Target(target.view(), target.hint(), false),
                prepared);
    }

    private Step.Check derived(View view) {
        if (dice.chance(0.25)) {
            return new Step.Check(
                    DashboardQueries.derive(dice, schema, queries, view, views),
                    new Step.Target(view.name(), view.hint(), false));
        }
        boolean nearMiss = dice.chance(0.22);
        boolean mustMatch =
                !nearMiss && !staleViews.contains(view.name()) && view.maintenance() != View.Maintenance.ONE_PARTITION;
        Query query = ViewQueries.derive(dice, schema, queries, view, nearMiss);
        return new Step.Check(
                query, new Step.Target(view.name(), view.hint(), mustMatch && !view.isOutOfReachOf(query)));
    }
}
