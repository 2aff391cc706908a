package io.dorislite.exec.hash;

import static io.dorislite.vector.PagedArray.offsetOf;
import static io.dorislite.vector.PagedArray.pageOf;

import io.dorislite.type.DataType;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.PagedArray;
import java.util.List;

/** The table for one long key. A slot is two longs, the key and its number plus one, so a probe is one cache miss. */
final class LongKeyTable extends KeyTable {
    private final PagedArray.Longs keys = new PagedArray.Longs();

    LongKeyTable(List<DataType> types, long spareBytes) {
        super(types, spareBytes, 2);
    }

    @Override
    void lookUp(FlatVector column, int rows, int[] numbers, boolean inserts) {
        long[] values = ((LongVector) column).values();
        long[][] pages = slots.pages();
        keys.growTo(size + (inserts ? rows : 0));
        for (int row = 0; row < rows; row++) {
            numbers[row] = home(values[row]);
        }
        if (slots.capacity() > CACHED_LONGS) {
            long loaded = 0;
            for (int row = 0; row < rows; row++) {
                loaded += pages[pageOf(numbers[row])][offsetOf(numbers[row])];
            }
            prefetched = loaded;
        }
        for (int row = 0; row < rows; row++) {
            if (column.isNull(row)) {
                if (nullNumber == ABSENT && inserts) {
                    nullNumber = size++;
                }
                numbers[row] = nullNumber;
                continue;
            }
            long key = values[row];
            int at = locate(pages, key, numbers[row]);
            long[] page = pages[pageOf(at)];
            int offset = offsetOf(at);
            if (page[offset + 1] == 0 && inserts) {
                keys.set(size, key);
                page[offset] = key;
                page[offset + 1] = ++size;
            }
            numbers[row] = (int) page[offset + 1] - 1;
        }
    }

    private int home(long key) {
        long spread = key * 0x9E3779B97F4A7C15L;
        return (int) (((spread ^ (spread >>> 32)) * 0xD6E8FEB86659FD93L) >>> shift) << 1;
    }

    /** Returns the index of the key's slot, or of the empty slot where it belongs. */
    private int locate(long[][] pages, long key, int home) {
        for (int at = home; ; at = (at + 2) & (2 * slotCount - 1)) {
            long[] page = pages[pageOf(at)];
            if (page[offsetOf(at)] == key || page[offsetOf(at) + 1] == 0) {
                return at;
            }
        }
    }

    @Override
    void reinsert(long[] page) {
        for (int from = 0; from < page.length; from += 2) {
            if (page[from + 1] != 0) {
                int to = locate(slots.pages(), page[from], home(page[from]));
                slots.set(to, page[from]);
                slots.set(to + 1, page[from + 1]);
            }
        }
    }

    @Override
    void copyKeys(int[] numbers, int count, FlatVector out) {
        long[] values = ((LongVector) out).values();
        for (int i = 0; i < count; i++) {
            values[i] = keys.get(numbers[i]);
            if (numbers[i] == nullNumber) {
                out.setNull(i);
            }
        }
    }

    @Override
    long keyBytes() {
        return keys.bytes();
    }
}
