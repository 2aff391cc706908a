package io.dorislite.lease;

import io.dorislite.bind.BindContext;
import io.dorislite.command.StatementContext;
import io.dorislite.error.ErrorCode;
import io.dorislite.exec.Operator;
import io.dorislite.exec.QueryContext;
import io.dorislite.exec.StreamRequest;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Relation;
import io.dorislite.table.scan.RowSpan;
import io.dorislite.type.DataType;
import io.dorislite.vector.BatchStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The table functions {@code leases()}, which SHOW LEASES reads, and {@code lease_rows()}, which gives the result of a
 * split that the holder computes. A worker reads that as any other query, with its limits and its cancellation.
 */
public final class LeaseTables {
    private static final String ROWS = "lease_rows";
    private static final Pattern SPAN = Pattern.compile("(\\d{1,18}):(\\d{1,18}):(\\d{1,9}):(\\d{1,9})");

    private LeaseTables() {}

    public static Optional<BindContext.TableSource> find(
            Leases leases, StatementContext context, Relation.TableFunction function) {
        return switch (function.name()) {
            case "leases" -> Optional.of(leases.listing(context.rights()).asSource());
            case ROWS -> Optional.of(required -> rows(leases, context, function.properties()));
            default -> Optional.empty();
        };
    }

    /** Returns the query for a split. It names the columns by position, as {@code c1}, {@code c2} and so on. */
    static String rowsQuery(Lease lease, String sql, List<RowSpan> spans) {
        String listed = spans.stream()
                .map(span -> span.partitionId() + ":" + span.rowsetId() + ":" + span.from() + ":" + span.to())
                .collect(Collectors.joining(" "));
        return "SELECT * FROM " + ROWS + "('query' = " + Quoting.string(sql) + ", 'spans' = " + Quoting.string(listed)
                + ", 'lease' = " + Quoting.string(lease.token) + ")";
    }

    private static BindContext.SourceRows rows(Leases leases, StatementContext context, Map<String, String> given) {
        String token = given.getOrDefault("lease", "");
        String user = context.rights().user();
        Operator split;
        try (Lease lease = leases.use(token, user)) {
            split = new ScanSplitter(context, lease, given.getOrDefault("query", ""))
                    .operator(spans(given.getOrDefault("spans", "")));
        }
        Operator leased = new Operator() {
            @Override
            public List<DataType> types() {
                return split.types();
            }

            @Override
            public List<BatchStream> open(QueryContext query, StreamRequest request) {
                query.onClose(leases.use(token, user)::close);
                return split.open(query, request);
            }
        };
        List<String> names = IntStream.rangeClosed(1, split.types().size())
                .mapToObj(column -> "c" + column)
                .toList();
        return new BindContext.SourceRows("LEASED SNAPSHOT", names, leased, 1);
    }

    private static List<RowSpan> spans(String listed) {
        List<RowSpan> spans = new ArrayList<>();
        for (String text : listed.isEmpty() ? new String[0] : listed.split(" ", -1)) {
            Matcher span = SPAN.matcher(text);
            if (!span.matches()) {
                throw ErrorCode.INVALID_ARGUMENT.exception("'" + text + "' is not a span of rows");
            }
            spans.add(new RowSpan(
                    Long.parseLong(span.group(1)),
                    Long.parseLong(span.group(2)),
                    Integer.parseInt(span.group(3)),
                    Integer.parseInt(span.group(4))));
        }
        return spans;
    }
}
