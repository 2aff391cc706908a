package io.dorislite.function.time;

import io.dorislite.type.Dates;
import java.lang.ref.SoftReference;
import java.util.Objects;

/**
 * Computes a function of days once for each day, and lets rows look their results up. The table grows to cover the days that large
 * batches have held, as long as those lie within about ninety years. Thread-safe.
 */
final class DayTable implements DateParts.Loop {
    private static final int MAX_DAYS = 1 << 15;

    /** The table starts and ends at multiples of this, so that it grows seldom. A batch of fewer rows does not make it grow. */
    private static final int STEP = 512;

    private record Results(int firstDay, long[] values) {
        int lastDay() {
            return firstDay + values.length - 1;
        }
    }

    private static final Results NONE = new Results(0, new long[0]);

    private final DateParts.Loop function;

    /** The reference is soft because cached plans keep their functions, outside the memory budget. */
    private volatile SoftReference<Results> known = new SoftReference<>(NONE);

    DayTable(DateParts.Loop function) {
        this.function = function;
    }

    @Override
    public void run(long[] days, long[] out, int rows) {
        int first = Integer.MAX_VALUE;
        int last = Integer.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            first = Math.min(first, (int) days[row]);
            last = Math.max(last, (int) days[row]);
        }
        Results table = Objects.requireNonNullElse(known.get(), NONE);
        if (rows >= STEP && (first < table.firstDay || last > table.lastDay())) {
            table = widened(table, first, last);
        }
        if (first < table.firstDay || last > table.lastDay()) {
            function.run(days, out, rows);
            return;
        }
        long[] values = table.values;
        int base = table.firstDay;
        for (int row = 0; row < rows; row++) {
            out[row] = values[(int) days[row] - base];
        }
    }

    /** Returns the old table if the new one would be too large. */
    private Results widened(Results old, int first, int last) {
        boolean isEmpty = old.values.length == 0;
        long from = Math.max(Dates.MIN_DAY, Math.min(isEmpty ? first : old.firstDay, first) & -STEP);
        long to = Math.min(Dates.MAX_DAY, Math.max(isEmpty ? last : old.lastDay(), last) | (STEP - 1));
        if (to - from >= MAX_DAYS) {
            return old;
        }
        long[] values = new long[(int) (to - from) + 1];
        for (int i = 0; i < values.length; i++) {
            values[i] = from + i;
        }
        function.run(values, values, values.length);
        Results wider = new Results((int) from, values);
        known = new SoftReference<>(wider);
        return wider;
    }
}
