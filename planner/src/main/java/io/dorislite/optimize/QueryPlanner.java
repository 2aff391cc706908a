package io.dorislite.optimize;

import io.dorislite.access.Rights;
import io.dorislite.bind.BindContext;
import io.dorislite.bind.Binder;
import io.dorislite.bind.BoundQuery;
import io.dorislite.bind.name.OutputColumn;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Grant.Target;
import io.dorislite.catalog.Index;
import io.dorislite.error.DatabaseException;
import io.dorislite.exec.Operator;
import io.dorislite.exec.OperatorProfile;
import io.dorislite.exec.QueryContext;
import io.dorislite.function.Environment;
import io.dorislite.optimize.cache.LimitOffset;
import io.dorislite.optimize.cache.PlanCache;
import io.dorislite.optimize.cache.ReusablePlan;
import io.dorislite.optimize.cache.SnapshotPlans;
import io.dorislite.optimize.cost.CardinalityEstimator;
import io.dorislite.optimize.join.JoinOrder;
import io.dorislite.optimize.lower.Lowering;
import io.dorislite.optimize.rule.GroupBeforeJoin;
import io.dorislite.optimize.rule.GroupDistinctValues;
import io.dorislite.optimize.rule.MergeProjections;
import io.dorislite.optimize.rule.PhysicalRules;
import io.dorislite.optimize.rule.Prefilters;
import io.dorislite.optimize.rule.PruneColumns;
import io.dorislite.optimize.rule.PruneCteColumns;
import io.dorislite.optimize.rule.PrunePartitions;
import io.dorislite.optimize.rule.PushFilter;
import io.dorislite.optimize.rule.PushIntoCtes;
import io.dorislite.optimize.rule.PushJoinCondition;
import io.dorislite.optimize.rule.ShareSubplans;
import io.dorislite.optimize.rule.SkipMerge;
import io.dorislite.plan.JoinNode;
import io.dorislite.plan.Node;
import io.dorislite.plan.Placeholders;
import io.dorislite.plan.ScanNode;
import io.dorislite.plan.transform.PullUpProjections;
import io.dorislite.plan.transform.RewriteRule;
import io.dorislite.rewrite.QueryBlock;
import io.dorislite.rewrite.UseViews;
import io.dorislite.rewrite.ViewChoices;
import io.dorislite.rewrite.layout.ViewLayouts;
import io.dorislite.rewrite.match.MatchOutcome;
import io.dorislite.rewrite.match.RewriteAssumptions;
import io.dorislite.rewrite.result.ResultPlans;
import io.dorislite.rewrite.result.UseResults;
import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Query;
import io.dorislite.sql.template.QueryTemplate;
import io.dorislite.table.Mergers;
import io.dorislite.type.value.Value;
import io.dorislite.vector.Batch;
import io.dorislite.vector.BatchStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the queries of one database. Thread-safe. The phases are fixed, since a Volcano-style search is too slow for short queries:
 * <ol>
 *   <li>Bind the query to a logical plan.
 *   <li>Normalise: push filters down and merge projections.
 *   <li>Match materialized views ({@link UseViews}).
 *   <li>Arrange: push filters into CTEs, prune partitions, order the joins and move aggregations.
 *   <li>Make the physical choices ({@link PhysicalRules}), and lower the plan to operators.
 * </ol>
 *
 * <p>Calcite's stock rules are not used, because they simplify by Calcite's types. They order strings as UTF-16, assume that a CAST
 * never gives NULL and cut timestamps to milliseconds, and each of those gives wrong answers in Doris's dialect.
 */
public final class QueryPlanner {
    /**
     * Says which views a query may read without naming them.
     *
     * @param rewrite whether the planner may rewrite the query over a view at all
     */
    public record ViewPolicy(boolean rewrite, UncommittedWrites written) {
        public static final ViewPolicy NONE = new ViewPolicy(false, UncommittedWrites.NONE);

        /** Returns the context in which a plan may read these views of these tables, or null if they cannot be brought up to date. */
        private @Nullable BindContext forReading(List<Long> views, Set<Long> tables, BindContext context) {
            if (views.isEmpty() || !hasWrittenAny(tables)) {
                return context;
            }
            Catalog current = written.appliedToViews(context.catalog(), context.cancellation());
            return current == null ? null : context.withCatalog(current);
        }

        private boolean hasWrittenAny(Set<Long> tables) {
            for (long table : tables) {
                if (written.touch(table)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The result of view matching alone: the query's blocks, and the outcome for each view that was considered. */
    public record MatchReport(BoundQuery bound, List<QueryBlock> blocks, List<MatchOutcome> outcomes) {}

    /** A plan after all logical phases, with what those phases found out. */
    private record Optimised(
            BoundQuery bound,
            Node plan,
            CardinalityEstimator estimator,
            List<MatchOutcome> outcomes,
            RewriteAssumptions assumptions) {
        boolean outlivesSnapshot() {
            return bound.dependsOnlyOnSchema() && !assumptions.areOfSnapshot();
        }

        /** The index ids of the views that matching chose and of those that the query names. */
        List<Long> viewsRead() {
            Set<Long> views = new LinkedHashSet<>();
            outcomes.stream()
                    .filter(MatchOutcome::isChosen)
                    .forEach(outcome -> views.add(outcome.view().index().id()));
            bound.plan().forEach(node -> {
                if (node instanceof ScanNode scan && scan.index().view() != null) {
                    views.add(scan.index().id());
                }
            });
            return List.copyOf(views);
        }
    }

    private final Mergers mergers;
    private final ViewLayouts layouts = new ViewLayouts(QueryPlanner::normalise);
    private final ResultPlans resultPlans = new ResultPlans();
    private final PlanCache cache = new PlanCache();
    private final SnapshotPlans snapshotPlans = new SnapshotPlans();
    private final Map<Long, Long> uses = new ConcurrentHashMap<>();

    public QueryPlanner(Mergers mergers) {
        this.mergers = mergers;
    }

    /** Returns the columns of a query's result, which needs only binding. */
    public static List<OutputColumn> describe(Query query, BindContext context) {
        return Node.planning(
                context.cancellation(),
                cluster -> Binder.bind(query, context, cluster).columns());
    }

    public QueryPlan plan(Query query, BindContext context, ViewPolicy policy) {
        return finish(optimise(query, context, policy), context);
    }

    public LogicalPlan logicalPlan(Query query, BindContext context, ViewPolicy policy) {
        Optimised done = optimise(query, context, policy);
        return new LogicalPlan(done.bound, done.plan, () -> countUses(done.viewsRead()));
    }

    /**
     * Plans a query through the {@link PlanCache}. A short query's template is admitted to the cache when it is first seen, gets a
     * reusable plan when it is next seen, and reuses that plan afterwards. A long query is planned with its own constants,
     * and that plan is kept until the next commit ({@link SnapshotPlans}).
     */
    public QueryPlan plan(QueryTemplate template, BindContext context, ViewPolicy policy) {
        List<Value> constants = constantsOf(template, context);
        if (constants == null) {
            return plan(template.tree().get().query(), context, policy);
        }
        PlanCache.Key key = keyOf(template, context, policy);
        LimitOffset limitOffset = LimitOffset.of(template, context);
        PlanCache.Plans plans = cache.find(key);
        SnapshotPlans.Key exact = new SnapshotPlans.Key(key, constants, limitOffset);
        QueryPlan reused = plans == null ? null : reuse(plans, template, constants, limitOffset, context, policy);
        if (reused != null) {
            return reused;
        }
        SnapshotPlans.Plan known = snapshotPlans.find(exact, context.catalog());
        if (known != null) {
            return new QueryPlan(
                    known.columns(),
                    known.root(),
                    List.of(),
                    explanation(template, context, policy),
                    () -> countUses(known.views()));
        }
        Optimised own = optimise(template.tree().get().query(), context, policy);
        QueryPlan plan = finish(own, context);
        if (PlanCache.isShort(CardinalityEstimator.rowsToRead(own.plan))) {
            // A query that reads the clock only in its template's constants has a reusable plan.
            if (plans == null
                    && (own.outlivesSnapshot() || (template.hasCalls() && !own.assumptions.areOfSnapshot()))) {
                cache.admit(key);
            }
        } else if (own.outlivesSnapshot() && !policy.hasWrittenAny(own.bound.tablesRead())) {
            snapshotPlans.add(
                    exact, context.catalog(), new SnapshotPlans.Plan(plan.columns(), plan.root(), own.viewsRead()));
        }
        return plan;
    }

    /** Returns null if one of the template's constants cannot be folded. */
    private static @Nullable List<Value> constantsOf(QueryTemplate template, BindContext context) {
        List<Value> constants = new ArrayList<>();
        for (Expression constant : template.constants()) {
            Value value = Binder.folded(constant, context);
            if (value == null) {
                return null;
            }
            constants.add(value);
        }
        return constants;
    }

    private Supplier<List<String>> explanation(QueryTemplate template, BindContext context, ViewPolicy policy) {
        return () -> plan(template.tree().get().query(), context, policy)
                .explanation()
                .get();
    }

    private static PlanCache.Key keyOf(QueryTemplate template, BindContext context, ViewPolicy policy) {
        List<@Nullable Value> parameters = new ArrayList<>(context.parameters());
        for (int index : template.parameters()) {
            parameters.set(index, null);
        }
        Environment environment = context.environment();
        return new PlanCache.Key(
                template.text(),
                parameters,
                context.catalog().schemaIdentity(),
                environment.database(),
                environment.zone(),
                policy.rewrite,
                context.rights());
    }

    /**
     * Returns a cached plan of the template with this execution's constants filled in, and first makes one if none fits. Returns null if
     * the query must be planned afresh with its constants.
     */
    private @Nullable QueryPlan reuse(
            PlanCache.Plans plans,
            QueryTemplate template,
            List<Value> constants,
            @Nullable LimitOffset limitOffset,
            BindContext context,
            ViewPolicy policy) {
        Supplier<List<String>> explanation = explanation(template, context, policy);
        for (ReusablePlan known : plans.all()) {
            BindContext current = policy.forReading(known.views, known.tables, context);
            if (current == null) {
                return null;
            }
            List<Operator> slots = known.fill(constants, limitOffset, current);
            if (slots != null) {
                return new QueryPlan(known.columns, known.root, slots, explanation, () -> countUses(known.views));
            }
        }
        ReusablePlan made = plans.isWorthTrying()
                ? makeReusable(template.tree().get(), limitOffset != null, context, policy)
                : null;
        BindContext current = made == null ? context : policy.forReading(made.views, made.tables, context);
        if (current == null) {
            return null;
        }
        List<Operator> slots = made == null ? null : made.fill(constants, limitOffset, current);
        if (made == null || slots == null) {
            plans.countFailure();
            return null;
        }
        plans.add(made);
        return new QueryPlan(made.columns, made.root, slots, explanation, () -> countUses(made.views));
    }

    private @Nullable ReusablePlan makeReusable(
            QueryTemplate.Tree tree, boolean hasLimit, BindContext context, ViewPolicy policy) {
        try {
            Query query = hasLimit ? LimitOffset.standIn(tree.query()) : tree.query();
            Optimised generic = optimise(query, tree.constants(), context, policy, true);
            if (!generic.outlivesSnapshot()) {
                return null;
            }
            List<Placeholders.Guard> guards = generic.assumptions.guards();
            return new ReusablePlan(
                    generic.bound, generic.plan, hasLimit, generic.estimator, mergers, guards, generic.viewsRead());
        } catch (Placeholders.ValuesNeeded | DatabaseException e) {
            return null; // The caller plans again with the real constants, which gives the right plan or error.
        }
    }

    /** Bringing views up to date with a transaction's writes takes time, so it is done only for a plan that would read them. */
    private Optimised optimise(Query query, BindContext context, ViewPolicy policy) {
        Optimised hoped = optimise(query, List.of(), context, policy, true);
        if (!policy.hasWrittenAny(hoped.bound.tablesRead()) || hoped.viewsRead().isEmpty()) {
            return hoped;
        }
        BindContext current = policy.forReading(hoped.viewsRead(), hoped.bound.tablesRead(), context);
        return optimise(query, List.of(), current == null ? context : current, policy, current != null);
    }

    /** @param viewsFollow whether to take it that the incremental views have the transaction's writes */
    private Optimised optimise(
            Query query, List<Expression> placeholders, BindContext context, ViewPolicy policy, boolean viewsFollow) {
        return Node.planning(context.cancellation(), cluster -> {
            BoundQuery bound = Binder.bind(query, placeholders, context, cluster);
            ViewChoices choices = new ViewChoices(
                    policy.rewrite,
                    view -> !(viewsFollow && view.isIncremental())
                            && view.definition().tables().stream().anyMatch(policy.written::touch),
                    bound.namedViews(),
                    bound.hints());
            RewriteAssumptions ofResults = new RewriteAssumptions();
            UseResults.Outcome results = useResults(bound, context, choices, ofResults);
            Optimised rest = optimise(bound.withPlan(results.plan()), context, choices);
            rest.assumptions.addAll(ofResults);
            List<MatchOutcome> outcomes = Stream.concat(
                            results.outcomes().stream(),
                            rest.outcomes.stream()
                                    .filter(outcome ->
                                            !outcome.view().storesResult() && !results.considered(outcome.view())))
                    .sorted(Comparator.comparing(MatchOutcome::outcome).reversed())
                    .toList();
            return new Optimised(bound, rest.plan, rest.estimator, outcomes, rest.assumptions);
        });
    }

    private Optimised optimise(BoundQuery bound, BindContext context, ViewChoices choices) {
        Node pulledUp = PullUpProjections.beforePushdown(bound.plan());
        Node normal = normalise(pulledUp);
        CardinalityEstimator estimator = new CardinalityEstimator();
        RewriteAssumptions assumptions = new RewriteAssumptions();
        if (!choices.allowAny() || !UseViews.couldApply(normal, context.catalog())) {
            return new Optimised(bound, arrange(normal, estimator), estimator, List.of(), assumptions);
        }
        UseViews rule = new UseViews(context.catalog(), context.environment(), layouts, choices, assumptions);
        // Match views against the plan from before PullUpProjections. A view may store a projection's result but
        // not its operands, and so would not match once the projection has moved.
        Node rewritten = useViews(pulledUp.equals(bound.plan()) ? normal : normalise(bound.plan()), rule);
        if (!pulledUp.equals(bound.plan()) && rewritten.any(Prefilters::hasFallibleCondition)) {
            // A condition that can fail remains, and may have been pushed below a join, where it would see rows
            // that the join removes. So match again, against the plan whose projections were pulled up.
            assumptions = new RewriteAssumptions();
            rule = new UseViews(context.catalog(), context.environment(), layouts, choices, assumptions);
            rewritten = useViews(normal, rule);
        }
        List<MatchOutcome> outcomes = rule.outcomes();
        Node chosen = outcomes.stream().anyMatch(MatchOutcome::isChosen) ? rewritten : normal;
        return new Optimised(bound, arrange(chosen, estimator), estimator, outcomes, assumptions);
    }

    private UseResults.Outcome useResults(
            BoundQuery bound, BindContext context, ViewChoices choices, RewriteAssumptions assumptions) {
        return UseResults.apply(
                bound,
                context,
                resultPlans,
                choices,
                layouts,
                assumptions,
                plan -> CardinalityEstimator.rowsToRead(normalise(plan)));
    }

    private static Node useViews(Node normal, UseViews rule) {
        UnaryOperator<Node> once = plan -> normalise(RewriteRule.applyAll(PruneColumns.blanked(plan), List.of(rule)));
        Node rewritten = once.apply(normal);
        return rule.resumeDeferred() ? once.apply(rewritten) : rewritten;
    }

    /** Matches a query's blocks against the existing views, ignoring its hints, and plans no further. The advisor uses this. */
    public MatchReport matchViews(Query query, BindContext context) {
        return Node.planning(context.cancellation(), cluster -> {
            BoundQuery bound = Binder.bind(query, context, cluster);
            ViewChoices choices = new ViewChoices(true, view -> false, bound.namedViews(), List.of());
            UseViews rule =
                    new UseViews(context.catalog(), context.environment(), layouts, choices, new RewriteAssumptions());
            UseResults.Outcome results = useResults(bound, context, choices, new RewriteAssumptions());
            useViews(normalise(results.plan()), rule);
            return new MatchReport(
                    bound,
                    rule.blocks(),
                    Stream.concat(results.outcomes().stream(), rule.outcomes().stream())
                            .toList());
        });
    }

    private QueryPlan finish(Optimised done, BindContext context) {
        Node plan = PhysicalRules.apply(done.plan, done.estimator);
        return new QueryPlan(
                done.bound.columns(),
                new Lowering(mergers).compute(plan, plan.columns()),
                List.of(),
                () -> explain(plan, done, Map.of(), context),
                () -> countUses(done.viewsRead()));
    }

    /** Leaves out the figures that tell of rows that a policy hides, and the unused views that the user may not read. */
    private static List<String> explain(
            Node plan, Optimised done, Map<Node, OperatorProfile> profiles, BindContext context) {
        Rights rights = context.rights();
        Catalog catalog = context.catalog();
        boolean hidesRows = done.bound.tablesRead().stream()
                .map(id -> Target.of(catalog.table(id)))
                .anyMatch(rights::isUnderPolicy);
        List<MatchOutcome> outcomes = done.outcomes.stream()
                .filter(outcome ->
                        outcome.isChosen() || rights.readsAllOf(outcome.view().holder(), catalog))
                .toList();
        return hidesRows
                ? ExplainPrinter.withoutFigures(plan)
                : ExplainPrinter.of(plan, done.estimator, outcomes, profiles);
    }

    /** Runs a query to its end, and returns the lines of EXPLAIN with what each operator did. */
    public List<String> analyze(Query query, BindContext context, ViewPolicy policy, QueryContext queryContext) {
        Optimised done = optimise(query, context, policy);
        Node plan = PhysicalRules.apply(done.plan, done.estimator);
        IdentityHashMap<Node, OperatorProfile> profiles = new IdentityHashMap<>();
        Lowering lowering = new Lowering(
                mergers,
                (node, operator) -> profiles.computeIfAbsent(node, key -> new OperatorProfile())
                        .watch(operator));
        long rows = 0;
        try (BatchStream result = queryContext.stream(lowering.compute(plan, plan.columns()))) {
            for (Batch batch = result.next(); batch != null; batch = result.next()) {
                rows += batch.rows();
            }
        }
        List<String> lines = new ArrayList<>(List.of("RESULT: rows=" + rows));
        lines.addAll(explain(plan, done, profiles, context));
        return lines;
    }

    /** Optimises and lowers a plan that was built without SQL, as for view maintenance. View matching is skipped. */
    public Operator lower(Node plan) {
        CardinalityEstimator estimator = new CardinalityEstimator();
        Node arranged = arrange(normalise(PullUpProjections.beforePushdown(plan)), estimator);
        return new Lowering(mergers).compute(PhysicalRules.apply(arranged, estimator), plan.columns());
    }

    /** Pushes a plan's filters down, and keeps its expressions that can fail above the joins, so that delta rules can be made of it. */
    public static Node forMaintenance(Node plan) {
        return normalise(PullUpProjections.afterPushdown(normalise(PullUpProjections.beforePushdown(plan))));
    }

    public ResultPlans resultPlans() {
        return resultPlans;
    }

    public ViewLayouts layouts() {
        return layouts;
    }

    /** How many queries have read a view since the database was opened. */
    public long uses(Index view) {
        return uses.getOrDefault(view.id(), 0L);
    }

    private void countUses(List<Long> views) {
        for (long view : views) {
            uses.merge(view, 1L, Long::sum);
        }
    }

    private static Node normalise(Node plan) {
        return RewriteRule.applyAll(plan, List.of(new PushFilter(), new PushJoinCondition(), new MergeProjections()));
    }

    private static Node arrange(Node normal, CardinalityEstimator estimator) {
        List<RewriteRule<?>> rules = List.of(
                new PushFilter(),
                new PushJoinCondition(),
                new PrunePartitions(),
                new SkipMerge(),
                new GroupDistinctValues());
        UnaryOperator<Node> pushdown = plan -> Prefilters.pushedBy(rules, PullUpProjections.afterPushdown(plan));
        Node pushed = pushdown.apply(PushIntoCtes.apply(normal, QueryPlanner::normalise));
        if (!pushed.any(JoinNode.class::isInstance)) {
            return PruneCteColumns.apply(pushed);
        }
        Node ordered = ShareSubplans.apply(new JoinOrder(estimator, pushdown).apply(pushed), estimator);
        return PruneCteColumns.apply(ordered.rewrittenUp((original, node) -> GroupBeforeJoin.apply(node, estimator)));
    }
}
