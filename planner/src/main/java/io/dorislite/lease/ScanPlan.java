package io.dorislite.lease;

import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a query is divided among workers. There is at least one split, and the splits' results together are the query's,
 * except that an aggregation or a LIMIT is applied to each split by itself.
 *
 * @param rows an estimate of the rows in all results, or -1 if the user may not know it
 * @param explanation the holder's plan, as EXPLAIN shows it
 */
public record ScanPlan(Common common, List<Split> splits, long rows, List<String> explanation) {
    /** What all the splits of a plan share. Only {@link SplitReader} reads the content. */
    public record Common(String lease, byte[] content) implements Serializable {}

    /** @param holderQuery the query that gives the split's result on the holder, or null if the worker computes it */
    public record Split(@Nullable String holderQuery, byte[] content) implements Serializable {
        static Split onHolder(String query) {
            return new Split(query, new byte[0]);
        }
    }

    /**
     * How finely a client wants a query divided.
     *
     * @param workers how many splits can be read at once, or 0 to run the query whole on the holder
     * @param splitRows the stored rows in a split, or 0 to choose by the table's size
     * @param readsFiles whether the workers can read the database's directory
     * @param readsObjects whether they have credentials for the buckets of cold segments
     */
    public record Division(int workers, int splitRows, boolean readsFiles, boolean readsObjects) {
        public static final Division WHOLE = new Division(0, 0, false, false);
    }

    void write(Encoder out) {
        out.string(common.lease);
        out.bytes(common.content);
        out.list(splits, split -> {
            out.optionalString(split.holderQuery);
            out.bytes(split.content);
        });
        out.varint(rows);
        out.list(explanation, out::string);
    }

    static ScanPlan read(Decoder in) {
        return new ScanPlan(
                new Common(in.string(), in.bytes()),
                in.list(() -> new Split(in.optionalString(), in.bytes())),
                in.varint(),
                in.list(in::string));
    }
}
