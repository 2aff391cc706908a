package io.dorislite.spark;

import java.util.concurrent.ThreadFactory;

/** Makes threads that do not keep Spark's JVM alive. */
final class Daemons {
    private Daemons() {}

    static ThreadFactory named(String purpose) {
        return work -> {
            Thread thread = new Thread(work, "doris-lite-" + purpose);
            thread.setDaemon(true);
            return thread;
        };
    }
}
