package io.dorislite.segment.page;

import static java.util.Objects.requireNonNull;

import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.vector.DictionaryVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of columns or sub-columns of one type into reused vectors. Not thread-safe. */
public final class PageReader {
    private final DataType type;
    private final Layout layout;
    private final FlatVector flat;
    private @Nullable DictionaryVector coded;
    private @Nullable FlatVector joined;

    private @Nullable ColumnMetadata column;
    private @Nullable FlatVector dictionary;

    /** The current page, or null if that page is blank (all NULL). */
    private @Nullable Page page;

    private int pageStart;
    private int pageEnd;

    public PageReader(DataType type) {
        this.type = type;
        layout = type.layout();
        flat = FlatVector.create(layout);
    }

    /**
     * Returns {@code count} rows, at least one: {@code start + rows[i]}, which must ascend, or {@code start + i} if
     * {@code rows} is null. The vector is valid until the next call.
     */
    @SuppressWarnings("ReferenceEquality") // The same metadata object means the same column of the same segment.
    public Vector read(PartReader segment, ColumnMetadata source, int start, int @Nullable [] rows, int count) {
        if (source != column) {
            if (source.layout() != layout) {
                throw segment.damage("a column holds " + source.layout() + " values, not " + layout);
            }
            column = source;
            dictionary = null;
            pageEnd = 0;
        }
        moveTo(segment, start + (rows == null ? 0 : rows[0]));
        int last = start + (rows == null ? count - 1 : rows[count - 1]);
        return NoInline.get(() ->
                last < pageEnd ? decode(segment, start, rows, count) : readAcrossPages(segment, start, rows, count));
    }

    private Vector decode(PartReader segment, int start, int @Nullable [] rows, int count) {
        if (page == null) {
            flat.fill(null, count);
            return flat;
        }
        if (!page.isCoded()) {
            // A writer gives up a dictionary that grows too large, so the later pages will not need it either.
            dictionary = null;
            coded = null;
            if (!page.holdsOnly(type)) {
                throw ColumnMetadata.invalidValue(segment, type);
            }
            page.decode(start - pageStart, rows, count, flat);
            return flat;
        }
        if (dictionary == null) {
            dictionary = requireNonNull(column).loadExtra(segment, ColumnMetadata.Extra.DICTIONARY, type);
        }
        if (!page.hasCodesBelow(dictionary.size())) {
            throw segment.damage("a page of segment " + segment.id() + " has a code that its dictionary lacks");
        }
        if (coded == null) {
            coded = new DictionaryVector(layout);
        }
        page.decodeCodes(start - pageStart, rows, count, coded.reset(dictionary, count));
        return coded;
    }

    private Vector readAcrossPages(PartReader segment, int start, int @Nullable [] rows, int count) {
        if (joined == null) {
            joined = FlatVector.create(layout);
        }
        joined.clear();
        for (int done = 0; done < count; ) {
            moveTo(segment, start + (rows == null ? done : rows[done]));
            int end = done;
            while (end < count && start + (rows == null ? end : rows[end]) < pageEnd) {
                end++;
            }
            joined.appendAll(
                    rows == null
                            ? decode(segment, start + done, null, end - done)
                            : decode(segment, start, Arrays.copyOfRange(rows, done, end), end - done));
            done = end;
        }
        return joined;
    }

    private void moveTo(PartReader segment, int row) {
        if (row < pageStart || row >= pageEnd) {
            NoInline.run(() -> load(segment, requireNonNull(column), row));
        }
    }

    private void load(PartReader segment, ColumnMetadata source, int row) {
        int number = source.pageOf(row);
        page = source.pages().get(number).isBlank() ? null : source.loadPage(segment, number);
        pageStart = source.firstRow(number);
        pageEnd = source.firstRow(number + 1);
    }
}
