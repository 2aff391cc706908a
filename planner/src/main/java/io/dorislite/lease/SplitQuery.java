package io.dorislite.lease;

import io.dorislite.bind.BindContext;
import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Rowset;
import io.dorislite.exec.Operator;
import io.dorislite.function.Environment;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.optimize.LogicalPlan;
import io.dorislite.optimize.QueryPlanner;
import io.dorislite.optimize.UncommittedWrites;
import io.dorislite.plan.Node;
import io.dorislite.plan.ScanNode;
import io.dorislite.sql.parse.Parser;
import io.dorislite.table.Mergers;
import io.dorislite.table.scan.IndexRows;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The query that a worker runs on each split. No plan is sent: the worker plans the SQL on a catalog that has no rows,
 * and then puts the split's rows into the plan's one scan. All splits therefore get the same plan, and the holder can
 * check beforehand that this is the plan that it has chosen itself.
 *
 * @param schema the encoded catalog
 * @param indexId the index whose rows the splits have
 */
record SplitQuery(String sql, Environment environment, byte[] schema, long indexId) {
    byte[] encode() {
        Encoder out = new Encoder();
        out.string(sql);
        out.string(environment.zone().getId());
        out.string(environment.now().toString());
        out.string(environment.database());
        out.string(environment.user());
        out.bytes(schema);
        out.varuint(indexId);
        return out.toArray();
    }

    static SplitQuery decode(byte[] bytes) {
        Decoder in = new Decoder(bytes, 0, bytes.length, "of a split's query");
        return new SplitQuery(
                in.string(),
                new Environment(ZoneId.of(in.string()), Instant.parse(in.string()), in.string(), in.string()),
                in.bytes(),
                in.varuint());
    }

    /** Plans the query on the catalog that {@link #schema} holds. */
    LogicalPlan plan(Catalog withoutRows, Mergers mergers) {
        return new QueryPlanner(mergers)
                .logicalPlan(
                        Parser.query(sql),
                        BindContext.ofDefinition(withoutRows, environment),
                        new QueryPlanner.ViewPolicy(true, UncommittedWrites.NONE));
    }

    /** Returns the scan from which all of a plan's rows come, or null if it has another source or several. */
    static @Nullable ScanNode onlyScan(Node plan) {
        Node node = plan;
        while (node.inputs().size() == 1) {
            node = node.input();
        }
        return node instanceof ScanNode scan ? scan : null;
    }

    /** Lowers a plan that has one scan, which reads these rowsets of each partition instead of its own. */
    static Operator over(Node plan, List<List<Rowset>> tablets, Mergers mergers) {
        Node narrowed = plan.rewrittenUp((original, node) ->
                node instanceof ScanNode scan ? scan.withRows(IndexRows.ofRowsets(scan.index(), tablets)) : node);
        return LogicalPlan.lower(narrowed, mergers);
    }
}
