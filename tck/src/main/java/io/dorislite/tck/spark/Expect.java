package io.dorislite.tck.spark;

import com.google.common.base.Throwables;
import java.util.List;

/** The assertions of the checks. */
final class Expect {
    private Expect() {}

    static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    static void rows(List<String> actual, String... expected) {
        that(actual.equals(List.of(expected)), "Expected " + List.of(expected) + ", but got " + actual);
    }

    static void contains(String text, String part) {
        that(text.contains(part), "Expected '" + part + "' in: " + text);
    }

    static void failure(String part, Runnable work) {
        try {
            work.run();
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare.
            contains(Throwables.getStackTraceAsString(e), part);
            return;
        }
        throw new AssertionError("Expected a failure with '" + part + "'");
    }
}
