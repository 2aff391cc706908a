package io.dorislite.exec.hash;

import io.dorislite.error.ErrorCode;
import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.PagedArray;
import java.util.List;

/**
 * A hash table that numbers distinct keys densely from 0, in order of arrival. NULL is a key like any other. It holds keys in the
 * form that {@link KeyPacker} gives them, and a {@link KeyCoder} looks up rows of key columns. It is for one thread, though any
 * number may {@link #gather} once it no longer changes.
 */
public abstract sealed class KeyTable permits LongKeyTable, BytesKeyTable {
    public static final int ABSENT = -1;

    private static final int MAX_KEYS = 1 << 27;
    private static final int MAX_SKIPPED_SLOTS = 1 << 22;

    /**
     * A table of more longs than this does not fit the processor's cache. It is probed in two passes, of which the first only
     * loads each row's slot as a prefetch: with no branch between them, those cache misses overlap.
     */
    static final int CACHED_LONGS = 1 << 15;

    final List<DataType> types;

    /** The memory that the table, and each of its coders, may use beyond the minimum in order to be faster. */
    final long spareBytes;

    private final int longsPerSlot;

    /** The slots, whose number is a power of two. They are probed linearly, starting from the top bits of a key's hash. */
    PagedArray.Longs slots = new PagedArray.Longs();

    int slotCount;
    int shift;
    int size;
    int nullNumber = ABSENT;

    /** The sum of the prefetched slots. It is never read, but storing it keeps the JIT compiler from dropping the loads. */
    long prefetched;

    KeyTable(List<DataType> types, long spareBytes, int longsPerSlot) {
        this.types = types;
        this.spareBytes = spareBytes;
        this.longsPerSlot = longsPerSlot;
    }

    /** There must be at least one key column. */
    public static KeyTable create(List<DataType> types) {
        return create(types, Long.MAX_VALUE);
    }

    /** Creates a table that uses at most about {@code spareBytes} of extra memory for speed. */
    public static KeyTable create(List<DataType> types, long spareBytes) {
        return KeyPacker.packedType(types).layout() == Layout.LONG
                ? new LongKeyTable(types, spareBytes)
                : new BytesKeyTable(types, spareBytes);
    }

    public final int size() {
        return size;
    }

    public final long bytes() {
        return slots.bytes() + keyBytes();
    }

    /** The bytes of the larger slots that inserting this many keys would allocate, while the present ones still exist. */
    public final long bytesToGrow(int moreKeys) {
        int needed = slotsFor(moreKeys);
        return needed > slotCount ? (long) Long.BYTES * longsPerSlot * needed : 0;
    }

    /** Whether the table is well below the most keys that it can hold. */
    public boolean canGrow() {
        return size < MAX_KEYS / 2;
    }

    /** Makes room for about this many keys, as far as the spare memory goes, so that the table need not grow step by step. */
    public final void expect(long keys) {
        makeRoom((int) Math.min(Math.min(keys, MAX_SKIPPED_SLOTS), spareBytes / (4L * Long.BYTES * longsPerSlot)));
    }

    /** Writes the number of each row's packed key, inserting new keys. */
    public final void insert(FlatVector keys, int rows, int[] numbers) {
        makeRoom(rows);
        NoInline.run(() -> lookUp(keys, rows, numbers, true));
    }

    /** Writes the number of each row's packed key, or {@link #ABSENT}. */
    public final void find(FlatVector keys, int rows, int[] numbers) {
        makeRoom(0);
        NoInline.run(() -> lookUp(keys, rows, numbers, false));
    }

    /** Replaces the contents of {@code out} with the packed keys that have these numbers. */
    public final void gather(int[] numbers, int count, FlatVector out) {
        out.reset(count);
        NoInline.run(() -> copyKeys(numbers, count, out));
    }

    private void makeRoom(int moreKeys) {
        if (size + moreKeys > MAX_KEYS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("One hash table cannot hold over " + MAX_KEYS + " distinct keys");
        }
        int needed = slotsFor(moreKeys);
        if (needed > slotCount) {
            NoInline.run(() -> rehash(needed));
        }
    }

    private void rehash(int newSlotCount) {
        PagedArray.Longs old = slots;
        slots = new PagedArray.Longs();
        slots.growTo((long) newSlotCount * longsPerSlot);
        slotCount = newSlotCount;
        shift = Long.SIZE - Integer.numberOfTrailingZeros(newSlotCount);
        for (int first = 0; first < old.capacity(); first += PagedArray.PAGE_SIZE) {
            reinsert(old.pages()[PagedArray.pageOf(first)]);
        }
    }

    /** Returns a number of slots that is at most half full after inserting {@code moreKeys} keys. */
    private int slotsFor(int moreKeys) {
        int needed = Integer.highestOneBit(Math.max(8, size + moreKeys) - 1) << 2;
        // At medium sizes the table grows fourfold, because rehashing costs more there than the extra memory does.
        boolean skipped = size > 0 && needed == 2 * slotCount && needed > CACHED_LONGS && needed < MAX_SKIPPED_SLOTS;
        return (skipped && 8L * needed <= spareBytes) ? 2 * needed : needed;
    }

    /** Moves the entries of a page of the old slots into the new. */
    abstract void reinsert(long[] page);

    abstract void lookUp(FlatVector keys, int rows, int[] numbers, boolean inserts);

    abstract void copyKeys(int[] numbers, int count, FlatVector out);

    abstract long keyBytes();
}
