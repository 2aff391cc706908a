package io.dorislite.exec.hash;

import io.dorislite.vector.DictionaryVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.PagedArray;
import io.dorislite.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Maps keys to the cells of a small array by arithmetic alone (perfect hashing), as long as each key column is a dictionary or
 * holds longs in a narrow {@link Progression}, such as small numbers or whole minutes. The array has a dimension for each column, and is cleared when a dimension has to change.
 */
final class PerfectHashIndex {
    private static final int MAX_CELLS = 1 << 21;
    /**
     * The array is cleared whenever it is laid out anew. To amortise that cost, a new array may have at most this many cells for
     * each row seen since the previous one was made.
     */
    private static final int CELLS_PER_ROW = 16;

    private final @Nullable FlatVector[] dictionaries;
    private final long mostCells;
    private final Progression[] progressions;

    private PagedArray.Ints cells = new PagedArray.Ints();
    private boolean stale = true;
    private boolean tooWide;
    private long rowsSinceEmptied;

    PerfectHashIndex(int columns, long mostCells) {
        this.mostCells = Math.min(MAX_CELLS, mostCells);
        dictionaries = new FlatVector[columns];
        progressions = new Progression[columns];
        Arrays.fill(progressions, Progression.EMPTY);
    }

    /** The cells, which are zero until the caller writes them. */
    PagedArray.Ints cells() {
        return cells;
    }

    /** Writes each row's cell index, or returns false if these keys do not fit. */
    boolean locate(Vector[] keys, int rows, int[] indexes) {
        if (tooWide) {
            return false;
        }
        rowsSinceEmptied += rows;
        long size = 1;
        for (int column = 0; column < keys.length; column++) {
            if (!fit(column, keys[column], rows)) {
                return false;
            }
            size *= span(column) + 1;
            if (size > mostCells) {
                return false;
            }
        }
        if (stale) {
            if (size > CELLS_PER_ROW * rowsSinceEmptied) {
                return false;
            }
            cells = new PagedArray.Ints();
            cells.growTo(size);
            stale = false;
            rowsSinceEmptied = rows;
        }
        Arrays.fill(indexes, 0, rows, 0);
        for (int column = 0; column < keys.length; column++) {
            addDimension(column, keys[column], rows, indexes);
        }
        return true;
    }

    private boolean fit(int column, Vector key, int rows) {
        if (key instanceof DictionaryVector coded) {
            stale |= dictionaries[column] != coded.dictionary();
            dictionaries[column] = coded.dictionary();
            return true;
        }
        if (!(key instanceof LongVector longs)) {
            return false;
        }
        if (dictionaries[column] != null) {
            dictionaries[column] = null;
            progressions[column] = Progression.EMPTY;
            stale = true;
        }
        if (progressions[column].covers(longs, rows)) {
            return true;
        }
        Progression wider = progressions[column].widened(longs, rows, mostCells);
        tooWide = wider == null;
        if (wider != null && !wider.equals(progressions[column])) {
            progressions[column] = wider;
            stale = true;
        }
        return !tooWide;
    }

    /** How many values of a column the array covers. NULL takes one more place. */
    private int span(int column) {
        FlatVector dictionary = dictionaries[column];
        return dictionary == null ? progressions[column].span() : dictionary.size();
    }

    private void addDimension(int column, Vector key, int rows, int[] indexes) {
        int span = span(column);
        int places = span + 1;
        if (key instanceof DictionaryVector coded) {
            int[] codes = coded.codes();
            for (int row = 0; row < rows; row++) {
                indexes[row] = indexes[row] * places + codes[row];
            }
            return;
        }
        LongVector longs = (LongVector) key;
        long[] values = longs.values();
        Progression range = progressions[column];
        if (longs.mayHaveNulls()) {
            for (int row = 0; row < rows; row++) {
                indexes[row] = indexes[row] * places + (longs.isNull(row) ? span : (int) range.placeOf(values[row]));
            }
        } else {
            for (int row = 0; row < rows; row++) {
                indexes[row] = indexes[row] * places + (int) range.placeOf(values[row]);
            }
        }
    }
}
