package io.dorislite.vector;

import io.dorislite.error.ErrorCode;
import io.dorislite.jit.NoInline;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A growable array that is stored in pages. G1 gives an array of 512 KB or more contiguous regions of its own and never moves it,
 * so a few large arrays can exhaust a heap that is mostly free. Pages avoid that, and growing copies nothing but the first page,
 * which starts small. New elements are zero or null. Threads may write different elements at once, but not while the array grows.
 *
 * @param <P> the array type of a page
 */
public abstract sealed class PagedArray<P> {
    public static final int PAGE_BITS = 13;
    public static final int PAGE_SIZE = 1 << PAGE_BITS;

    private static final int MAX_CAPACITY = Integer.MAX_VALUE - PAGE_SIZE + 1;

    private final int elementBytes;
    private int capacity;

    private PagedArray(int elementBytes) {
        this.elementBytes = elementBytes;
    }

    /** The number of the page that holds an element. */
    public static int pageOf(int index) {
        return index >>> PAGE_BITS;
    }

    /** An element's index within its page. */
    public static int offsetOf(int index) {
        return index & (PAGE_SIZE - 1);
    }

    /** Ensures that there are at least this many elements. */
    public final void growTo(long size) {
        if (size > capacity) {
            NoInline.run(() -> addPages(size));
        }
    }

    private void addPages(long size) {
        if (size > MAX_CAPACITY) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("One operator cannot hold over " + MAX_CAPACITY + " values");
        }
        if (capacity < PAGE_SIZE) {
            int length = (int) Math.min(PAGE_SIZE, Math.max(size, 2L * capacity));
            P first = newPage(length);
            System.arraycopy(pages()[0], 0, first, 0, capacity);
            pages()[0] = first;
            capacity = length;
        }
        for (; capacity < size; capacity += PAGE_SIZE) {
            int page = pageOf(capacity);
            if (page == pages().length) {
                setPages(Arrays.copyOf(pages(), Math.max(2 * page, pageOf((int) size - 1) + 1)));
            }
            pages()[page] = newPage(PAGE_SIZE);
        }
    }

    public final int capacity() {
        return capacity;
    }

    /** Whether all elements are in page 0, so that a hot loop can index that page directly. */
    public final boolean isOnePage() {
        return capacity <= PAGE_SIZE;
    }

    public final long bytes() {
        return (long) elementBytes * capacity;
    }

    /** The pages, valid until the array grows. Those past the capacity are null. */
    public abstract P[] pages();

    abstract void setPages(P[] more);

    abstract P newPage(int length);

    public static final class Longs extends PagedArray<long[]> {
        private long[][] pages = {{}};

        public Longs() {
            super(Long.BYTES);
        }

        public long get(int index) {
            return pages[pageOf(index)][offsetOf(index)];
        }

        public void set(int index, long value) {
            pages[pageOf(index)][offsetOf(index)] = value;
        }

        public void add(int index, long value) {
            pages[pageOf(index)][offsetOf(index)] += value;
        }

        @Override
        public long[][] pages() {
            return pages;
        }

        @Override
        void setPages(long[][] more) {
            pages = more;
        }

        @Override
        long[] newPage(int length) {
            return new long[length];
        }
    }

    public static final class Ints extends PagedArray<int[]> {
        private int[][] pages = {{}};

        public Ints() {
            super(Integer.BYTES);
        }

        public int get(int index) {
            return pages[pageOf(index)][offsetOf(index)];
        }

        public void set(int index, int value) {
            pages[pageOf(index)][offsetOf(index)] = value;
        }

        @Override
        public int[][] pages() {
            return pages;
        }

        @Override
        void setPages(int[][] more) {
            pages = more;
        }

        @Override
        int[] newPage(int length) {
            return new int[length];
        }
    }

    public static final class Doubles extends PagedArray<double[]> {
        private double[][] pages = {{}};

        public Doubles() {
            super(Double.BYTES);
        }

        public double get(int index) {
            return pages[pageOf(index)][offsetOf(index)];
        }

        public void add(int index, double value) {
            pages[pageOf(index)][offsetOf(index)] += value;
        }

        @Override
        public double[][] pages() {
            return pages;
        }

        @Override
        void setPages(double[][] more) {
            pages = more;
        }

        @Override
        double[] newPage(int length) {
            return new double[length];
        }
    }

    /** References to objects, whose own sizes are not part of {@link #bytes}. */
    public static final class References<T> extends PagedArray<@Nullable Object[]> {
        private @Nullable Object[][] pages = {{}};

        public References() {
            super(Integer.BYTES);
        }

        @SuppressWarnings("unchecked") // Only set writes elements.
        public @Nullable T get(int index) {
            return (T) pages[pageOf(index)][offsetOf(index)];
        }

        public void set(int index, @Nullable T value) {
            pages[pageOf(index)][offsetOf(index)] = value;
        }

        @Override
        public @Nullable Object[][] pages() {
            return pages;
        }

        @Override
        void setPages(@Nullable Object[][] more) {
            pages = more;
        }

        @Override
        @Nullable
        Object[] newPage(int length) {
            return new Object[length];
        }
    }
}
