package io.dorislite.function.nested;

import io.dorislite.function.nested.ArrayKernels.Element;
import io.dorislite.type.TextBuffer;
import io.dorislite.type.json.Json;
import java.util.Arrays;

/**
 * Numbers the distinct values of one group from 0, in the order of their arrival. The values lie end to end in one array, in the binary form of
 * {@link Json}, so that a value costs no object.
 */
final class ElementTable {
    private static final int EMPTY_BYTES = 192;

    private final TextBuffer values = new TextBuffer();

    /** Where each value starts and, after the last, where the next will. */
    private int[] starts = new int[4];

    /** Open addressing, at most half full. A slot has a value's hash in its high half and its number plus 1 in the low, or is 0. */
    private long[] slots = new long[4];

    private int size;

    int size() {
        return size;
    }

    /** The result reads this table's bytes, which never change. */
    Element get(int number) {
        return new Element(values.bytes(), starts[number], starts[number + 1]);
    }

    /** Returns a value's number, which is the previous {@link #size} if the value is new. */
    int add(Element value) {
        int hash = value.hashCode();
        int at = hash & (slots.length - 1);
        for (; slots[at] != 0; at = (at + 1) & (slots.length - 1)) {
            int number = (int) slots[at] - 1;
            if ((int) (slots[at] >> Integer.SIZE) == hash && get(number).equals(value)) {
                return number;
            }
        }
        value.appendTo(values);
        slots[at] = ((long) hash << Integer.SIZE) | ++size;
        starts = size < starts.length ? starts : Arrays.copyOf(starts, 2 * size);
        starts[size] = values.length();
        if (2 * size > slots.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        long[] larger = new long[2 * slots.length];
        for (long slot : slots) {
            if (slot != 0) {
                int at = (int) (slot >> Integer.SIZE) & (larger.length - 1);
                while (larger[at] != 0) {
                    at = (at + 1) & (larger.length - 1);
                }
                larger[at] = slot;
            }
        }
        slots = larger;
    }

    long bytes() {
        return EMPTY_BYTES
                + values.bytes().length
                + (long) Integer.BYTES * starts.length
                + (long) Long.BYTES * slots.length;
    }
}
