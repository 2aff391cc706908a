package io.dorislite.vector;

import static io.dorislite.vector.PagedArray.offsetOf;
import static io.dorislite.vector.PagedArray.pageOf;

import io.dorislite.jit.NoInline;
import java.util.Arrays;

/**
 * One column of rows that are held in pages of at most {@link PagedArray#PAGE_SIZE} rows. A row's id is its page's number times
 * that size, plus its offset in the page; a page that is not full leaves ids unused. Immutable and thread-safe.
 */
public final class PagedColumn {
    private final FlatVector[] pages;
    private final boolean mayHaveNulls;

    /** The pages' arrays if the layout is LONG or DOUBLE, which saves a load for each row that is read. */
    private final long[][] longs;

    private final double[][] doubles;

    /** There must be at least one page, and the pages must no longer change. */
    public PagedColumn(FlatVector[] pages) {
        this.pages = pages;
        longs = new long[pages[0] instanceof LongVector ? pages.length : 0][];
        doubles = new double[pages[0] instanceof DoubleVector ? pages.length : 0][];
        Arrays.setAll(longs, page -> ((LongVector) pages[page]).values());
        Arrays.setAll(doubles, page -> ((DoubleVector) pages[page]).values());
        boolean anyNulls = false;
        for (FlatVector page : pages) {
            anyNulls |= page.mayHaveNulls();
        }
        mayHaveNulls = anyNulls;
    }

    public FlatVector[] pages() {
        return pages;
    }

    public boolean mayHaveNulls() {
        return mayHaveNulls;
    }

    public boolean isNull(int id) {
        return mayHaveNulls && pages[pageOf(id)].isNull(offsetOf(id));
    }

    /** The slot of a row, in a column of the LONG layout. */
    public long getLong(int id) {
        return longs[pageOf(id)][offsetOf(id)];
    }

    /** Orders a row against a row of a vector, as {@link FlatVector#compare} does. */
    public int compare(int id, FlatVector other, int otherRow) {
        return pages[pageOf(id)].compare(offsetOf(id), other, otherRow);
    }

    /** Replaces the contents of {@code out} with the listed rows. */
    public void gather(int[] ids, int count, FlatVector out) {
        if (pages.length == 1) {
            out.gather(pages[0], ids, count);
        } else {
            out.reset(count);
            NoInline.run(() -> gatherAcrossPages(ids, count, out));
        }
    }

    private void gatherAcrossPages(int[] ids, int count, FlatVector out) {
        if (out instanceof LongVector vector) {
            long[] values = vector.values();
            for (int i = 0; i < count; i++) {
                values[i] = longs[pageOf(ids[i])][offsetOf(ids[i])];
            }
        } else if (out instanceof DoubleVector vector) {
            double[] values = vector.values();
            for (int i = 0; i < count; i++) {
                values[i] = doubles[pageOf(ids[i])][offsetOf(ids[i])];
            }
        } else if (out instanceof BytesVector vector) {
            gatherStrings(ids, count, vector);
        } else {
            for (int i = 0; i < count; i++) {
                out.copySlot(i, pages[pageOf(ids[i])], offsetOf(ids[i]));
            }
        }
        for (int i = 0; mayHaveNulls && i < count; i++) {
            if (isNull(ids[i])) {
                out.setNull(i);
            }
        }
    }

    /** Reads the strings' places in a loop of their own, in which the cache misses of many rows overlap. */
    private void gatherStrings(int[] ids, int count, BytesVector out) {
        int[] starts = out.starts();
        int[] lengths = out.lengths();
        for (int i = 0; i < count; i++) {
            BytesVector page = (BytesVector) pages[pageOf(ids[i])];
            starts[i] = page.starts()[offsetOf(ids[i])];
            lengths[i] = page.lengths()[offsetOf(ids[i])];
        }
        // The first bytes are copied in a loop of their own too, which brings each string into the cache.
        byte[] firsts = new byte[count];
        for (int i = 0; i < count; i++) {
            firsts[i] = lengths[i] == 0 ? 0 : ((BytesVector) pages[pageOf(ids[i])]).data()[starts[i]];
        }
        for (int i = 0; i < count; i++) {
            out.setBytes(i, ((BytesVector) pages[pageOf(ids[i])]).data(), starts[i], lengths[i]);
        }
    }
}
