package io.dorislite.exec.hash;

import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.vector.DictionaryVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.PagedArray;
import io.dorislite.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * One thread's access to a hash table, which maps rows of key columns to numbers. It caches the numbers in a
 * {@link PerfectHashIndex}, so keys that fit that index are hashed only when they are first seen. Of other keys that come in runs,
 * as in a sorted column, only the first of each run is hashed.
 */
public final class KeyCoder {
    /** The cache stores each key's number plus this, so that neither 0 nor {@link KeyTable#ABSENT} looks like an empty cell. */
    private static final int CELL_BIAS = 2;

    /** Marks the cell of a key that an earlier row of the same batch is about to look up. */
    private static final int PENDING = -1;

    /** This many rows at the start of a batch show whether its keys come in runs. */
    private static final int SAMPLED_ROWS = 32;

    /** Looks up rows in a hash table. Equal keys must always get the same number, which is at least {@link KeyTable#ABSENT}. */
    public interface Lookup {
        void numbers(FlatVector[] keys, int rows, int[] numbers);
    }

    private final Lookup lookup;
    private final IntSupplier keyCount;
    private final PerfectHashIndex perfectHash;
    private final FlatVector[] columns;
    private final FlatVector[] missedKeys;
    private int[] numbers = {};
    private int[] indexes = {};
    private int[] missedRows = {};
    private int[] missedNumbers = {};

    private KeyCoder(List<DataType> types, long spareBytes, Lookup lookup, IntSupplier keyCount) {
        this.lookup = lookup;
        this.keyCount = keyCount;
        perfectHash = new PerfectHashIndex(types.size(), spareBytes / Integer.BYTES);
        columns = new FlatVector[types.size()];
        missedKeys = FlatVector.create(types);
    }

    /** Returns a coder that inserts the keys that it does not find. */
    public static KeyCoder inserting(KeyTable table) {
        KeyPacker packer = new KeyPacker(table.types);
        Lookup lookup = (keys, rows, numbers) -> table.insert(packer.pack(keys, rows), rows, numbers);
        return new KeyCoder(table.types, table.spareBytes, lookup, table::size);
    }

    /** Returns a coder that gives {@link KeyTable#ABSENT} for the keys that it does not find. The table must no longer change. */
    public static KeyCoder finding(KeyTable table) {
        KeyPacker packer = new KeyPacker(table.types);
        return finding(
                table.types,
                table.spareBytes,
                (keys, rows, numbers) -> table.find(packer.pack(keys, rows), rows, numbers));
    }

    /** Returns a coder for some other table that no longer changes. Its cache takes at most {@code spareBytes}. */
    public static KeyCoder finding(List<DataType> types, long spareBytes, Lookup lookup) {
        return new KeyCoder(types, spareBytes, lookup, () -> 0);
    }

    public long bytes() {
        return perfectHash.cells().bytes();
    }

    /** Returns the number of each row's key, in an array that the caller may use until the next call. */
    public int[] numbers(Vector[] keys, int rows) {
        if (numbers.length < rows) {
            int capacity = Math.max(rows, 2 * numbers.length);
            numbers = new int[capacity];
            indexes = new int[capacity];
            missedRows = new int[capacity];
            missedNumbers = new int[capacity];
        }
        if (NoInline.get(() -> perfectHash.locate(keys, rows, indexes))) {
            if (!readCells(rows)) {
                NoInline.run(() -> resolveMisses(keys, rows));
            }
        } else if (keys.length == 1 && keys[0] instanceof LongVector longs && hasRuns(longs, rows)) {
            NoInline.run(() -> lookUpRuns(keys, longs.values(), rows));
        } else {
            Arrays.setAll(columns, column -> keys[column].flat());
            NoInline.run(() -> lookup.numbers(columns, rows, numbers));
        }
        return numbers;
    }

    /**
     * Inserts the keys, and removes the duplicates from {@code rowIds}, which has an element for each key: the elements whose
     * keys were not yet in the table move to the front. Returns how many those are.
     */
    public int keepNew(Vector[] keys, int[] rowIds, int rows) {
        int known = keyCount.getAsInt();
        int[] found = numbers(keys, rows);
        int count = 0;
        for (int row = 0; row < rows; row++) {
            if (found[row] == known + count) {
                rowIds[count++] = rowIds[row];
            }
        }
        return count;
    }

    private boolean readCells(int rows) {
        int[][] pages = perfectHash.cells().pages();
        int[] from = indexes;
        int[] to = numbers;
        int anyEmpty = 0;
        for (int row = 0; row < rows; row++) {
            int cell = pages[PagedArray.pageOf(from[row])][PagedArray.offsetOf(from[row])];
            to[row] = cell - CELL_BIAS;
            anyEmpty |= cell - 1;
        }
        return anyEmpty >= 0;
    }

    private void resolveMisses(Vector[] keys, int rows) {
        PagedArray.Ints cells = perfectHash.cells();
        int misses = listFirstMisses(cells, rows);
        lookUpMissed(keys, misses);
        for (int i = 0; i < misses; i++) {
            cells.set(indexes[missedRows[i]], missedNumbers[i] + CELL_BIAS);
        }
        readCells(rows);
    }

    /** Lists the first row of each key that the cache lacks, and returns how many those are. */
    private int listFirstMisses(PagedArray.Ints cells, int rows) {
        int misses = 0;
        for (int row = 0; row < rows; row++) {
            if (numbers[row] == -CELL_BIAS && cells.get(indexes[row]) != PENDING) {
                cells.set(indexes[row], PENDING);
                missedRows[misses++] = row;
            }
        }
        return misses;
    }

    private static boolean hasRuns(LongVector keys, int rows) {
        if (rows <= SAMPLED_ROWS || keys.mayHaveNulls()) {
            return false;
        }
        int repeats = 0;
        for (int row = 0; row < SAMPLED_ROWS; row++) {
            repeats += keys.values()[row] == keys.values()[row + 1] ? 1 : 0;
        }
        return repeats >= SAMPLED_ROWS / 2;
    }

    private void lookUpRuns(Vector[] keys, long[] values, int rows) {
        int[] runOf = indexes;
        int[] firstRows = missedRows;
        int runs = 1;
        runOf[0] = 0;
        firstRows[0] = 0;
        for (int row = 1; row < rows; row++) {
            long change = values[row] ^ values[row - 1];
            firstRows[runs] = row;
            runs += (int) ((change | -change) >>> 63);
            runOf[row] = runs - 1;
        }
        lookUpMissed(keys, runs);
        for (int row = 0; row < rows; row++) {
            numbers[row] = missedNumbers[runOf[row]];
        }
    }

    /** Looks up the keys of the first {@code count} of {@link #missedRows}, into {@link #missedNumbers}. */
    private void lookUpMissed(Vector[] keys, int count) {
        for (int column = 0; column < keys.length; column++) {
            if (keys[column] instanceof DictionaryVector coded) {
                for (int i = 0; i < count; i++) {
                    missedNumbers[i] = coded.codes()[missedRows[i]];
                }
                missedKeys[column].gather(coded.dictionary(), missedNumbers, count);
            } else {
                missedKeys[column].gather(keys[column].flat(), missedRows, count);
            }
        }
        NoInline.run(() -> lookup.numbers(missedKeys, count, missedNumbers));
    }
}
