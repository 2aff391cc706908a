package io.dorislite.segment;

import io.dorislite.jit.NoInline;
import io.dorislite.segment.page.ColumnMetadata;
import io.dorislite.segment.page.PageReader;
import io.dorislite.segment.variant.VariantReader;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.Vector;
import org.jspecify.annotations.Nullable;

/** Decodes rows of one column, from any segment, into reused vectors. Not thread-safe. */
public final class ColumnReader {
    private final StoredColumn stored;
    private final PageReader pages;
    private final FlatVector filled;
    private final @Nullable VariantReader variants;

    private @Nullable Segment segment;
    private @Nullable ColumnMetadata column;

    public ColumnReader(StoredColumn stored) {
        this.stored = stored;
        pages = new PageReader(stored.type());
        filled = FlatVector.create(stored.layout());
        variants = stored.isVariant() ? new VariantReader(stored.type(), stored.path()) : null;
    }

    /**
     * Returns {@code count} rows: {@code start + rows[i]}, which must ascend, or {@code start + i} if {@code rows} is
     * null. A segment that lacks the column gives its fill value. The vector is valid until the next call.
     */
    @SuppressWarnings("ReferenceEquality") // Each segment has one Segment object.
    public Vector read(Segment source, int start, int @Nullable [] rows, int count) {
        if (count > 0 && source != segment) {
            NoInline.run(() -> column = source.find(stored));
            segment = source;
        }
        if (count == 0 || column == null) {
            filled.fill(stored.fill(), count);
            return filled;
        }
        return variants != null
                ? variants.read(source, column, start, rows, count)
                : pages.read(source, column, start, rows, count);
    }
}
