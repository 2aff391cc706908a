package io.dorislite.vector;

import io.dorislite.error.ErrorCode;
import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.type.Layout;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A growable vector with a slot for each row. The slot of a NULL holds zero or the empty string, so loops that add or
 * hash need not look at the NULL mask.
 *
 * <p>Fill a vector by {@link #reset} and writing to its slots, or by {@link #clear} and appending. Its arrays may be
 * longer than {@link #size}, and are replaced when it grows.
 */
public abstract sealed class FlatVector implements Vector permits LongVector, DoubleVector, WideVector, BytesVector {
    private static final int MAX_ROWS = Integer.MAX_VALUE - 16;
    private static final boolean[] NO_MASK = {};

    private int size;
    private int capacity;
    private boolean[] nulls = NO_MASK;
    private boolean mayHaveNulls;

    public static FlatVector create(Layout layout) {
        return switch (layout) {
            case LONG -> new LongVector();
            case DOUBLE -> new DoubleVector();
            case WIDE -> new WideVector();
            case BYTES -> new BytesVector();
        };
    }

    public static FlatVector[] create(List<DataType> types) {
        FlatVector[] vectors = new FlatVector[types.size()];
        for (int i = 0; i < vectors.length; i++) {
            vectors[i] = create(types.get(i).layout());
        }
        return vectors;
    }

    @Override
    public final int size() {
        return size;
    }

    @Override
    public final boolean mayHaveNulls() {
        return mayHaveNulls;
    }

    @Override
    public final boolean isNull(int row) {
        return mayHaveNulls && nulls[row];
    }

    /** The NULL mask. Valid only if {@link #mayHaveNulls}. */
    public final boolean[] nulls() {
        return nulls;
    }

    @Override
    public final FlatVector flat() {
        return this;
    }

    @Override
    public final @Nullable Object get(int row) {
        return isNull(row) ? null : payload(row);
    }

    public final void clear() {
        reset(0);
    }

    /** Sets the row count and clears all NULLs. The caller must then write every slot. */
    public void reset(int rows) {
        if (mayHaveNulls) {
            Arrays.fill(nulls, 0, size, false);
            mayHaveNulls = false;
        }
        size = 0;
        extend(rows);
    }

    /** Adds rows that are not NULL, whose slots the caller must write, and returns the number of the first. */
    public final int extend(int rows) {
        int first = size;
        if (rows > capacity - first) {
            NoInline.run(() -> grow(rows));
        }
        size = first + rows;
        return first;
    }

    private void grow(int moreRows) {
        if (moreRows > MAX_ROWS - size) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("One operator cannot hold over " + MAX_ROWS + " rows");
        }
        ensureRows((int) Math.min(MAX_ROWS, Math.max(size + moreRows, 2L * capacity)));
    }

    /** Makes room for this many rows in all, and no more, where {@link #extend} would double the arrays. */
    public final void ensureRows(int rows) {
        if (rows > capacity) {
            capacity = rows;
            resizeSlots(capacity);
            if (nulls != NO_MASK) {
                nulls = Arrays.copyOf(nulls, capacity);
            }
        }
    }

    public final void setNull(int row) {
        if (nulls == NO_MASK) {
            nulls = new boolean[capacity];
        }
        mayHaveNulls = true;
        nulls[row] = true;
        zero(row);
    }

    /** Clears a row's NULL flag, for a caller that is about to write the slot. */
    public final void setNotNull(int row) {
        if (mayHaveNulls) {
            nulls[row] = false;
        }
    }

    public final void set(int row, @Nullable Object payload) {
        if (payload == null) {
            setNull(row);
        } else {
            setNotNull(row);
            setPayload(row, payload);
        }
    }

    public final void set(int row, FlatVector source, int sourceRow) {
        if (source.isNull(sourceRow)) {
            setNull(row);
        } else {
            setNotNull(row);
            copySlot(row, source, sourceRow);
        }
    }

    /** Makes this a vector that repeats one payload. */
    public final void fill(@Nullable Object payload, int rows) {
        reset(rows);
        if (payload != null) {
            fillSlots(payload);
            return;
        }
        for (int row = 0; row < rows; row++) {
            setNull(row);
        }
    }

    public final void appendPayload(@Nullable Object payload) {
        set(extend(1), payload);
    }

    public final void append(FlatVector source, int row) {
        set(extend(1), source, row);
    }

    public final void appendAll(Vector source) {
        appendRange(source, 0, source.size());
    }

    public final void appendRange(Vector source, int from, int count) {
        FlatVector flat = source.flat();
        int first = extend(count);
        copyRange(first, flat, from, count);
        if (flat.mayHaveNulls) {
            for (int i = 0; i < count; i++) {
                if (flat.nulls[from + i]) {
                    setNull(first + i);
                }
            }
        }
    }

    /** Appends the source's rows {@code rows[0]} to {@code rows[count - 1]}. */
    public final void appendRows(Vector source, int[] rows, int count) {
        FlatVector flat = source.flat();
        int first = extend(count);
        NoInline.run(() -> {
            copyRows(first, flat, rows, count);
            copyNulls(first, flat, rows, count);
        });
    }

    /** Replaces the contents with the source's listed rows. Strings are borrowed from the source, not copied. */
    public void gather(FlatVector source, int[] rows, int count) {
        clear();
        appendRows(source, rows, count);
    }

    /** Copies the source's row {@code i} to row {@code rows[i]}, for each row of the source. */
    public void scatter(FlatVector source, int[] rows) {
        for (int i = 0; i < source.size; i++) {
            set(rows[i], source, i);
        }
    }

    /** Orders two rows, with NULL lowest and equal to itself. */
    public final int compare(int row, FlatVector other, int otherRow) {
        boolean isNull = isNull(row);
        boolean otherIsNull = other.isNull(otherRow);
        return (isNull || otherIsNull) ? Boolean.compare(otherIsNull, isNull) : compareSlots(row, other, otherRow);
    }

    /** The bytes of heap that this vector owns. */
    public final long bytes() {
        return nulls.length + slotBytes();
    }

    /** An upper bound on what {@link #bytes} would return after the source's rows were appended. */
    public final long bytesWith(Vector source) {
        long rows = (long) size + source.size();
        long slots = rows <= capacity ? capacity : Math.max(rows, 2L * capacity);
        int maskBytes = (nulls != NO_MASK || source.mayHaveNulls()) ? 1 : 0;
        return slots * (maskBytes + (layout() == Layout.WIDE ? 16 : 8)) + stringBytesWith(source);
    }

    /** Mixes each row's value into {@code hashes[row]}. Equal values mix alike. The hashes are never stored. */
    public abstract void mixInto(long[] hashes);

    static long mix(long hash, long value) {
        long mixed = (hash ^ value) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 29);
    }

    final void copyNulls(int first, FlatVector source, int[] rows, int count) {
        if (source.mayHaveNulls) {
            if (nulls == NO_MASK) {
                nulls = new boolean[capacity];
            }
            // The slots need no clearing, since those of the source's NULLs were clear when they were copied.
            boolean any = false;
            for (int i = 0; i < count; i++) {
                boolean isNull = source.nulls[rows[i]];
                nulls[first + i] = isNull;
                any |= isNull;
            }
            mayHaveNulls |= any;
        }
    }

    long stringBytesWith(Vector source) {
        return 0;
    }

    abstract void resizeSlots(int newCapacity);

    abstract long slotBytes();

    abstract void zero(int row);

    abstract void fillSlots(Object payload);

    abstract Object payload(int row);

    abstract void setPayload(int row, Object payload);

    abstract void copySlot(int row, FlatVector source, int sourceRow);

    abstract void copyRange(int first, FlatVector source, int from, int count);

    abstract void copyRows(int first, FlatVector source, int[] rows, int count);

    abstract int compareSlots(int row, FlatVector other, int otherRow);
}
