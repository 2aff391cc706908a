package io.dorislite.jdbc;

import io.dorislite.engine.Session;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.sql.DriverAction;
import java.util.List;

/** Releases what would keep our class loader alive, once a container has stopped the application and deregistered its drivers. */
final class Unloading implements DriverAction {
    @Override
    public void deregister() {
        Session.shutDownUnused();
        displaceOurRecords();
    }

    /**
     * Java 17 builds a record's {@code equals}, {@code hashCode} and {@code toString} from static method handles, each of which caches
     * the last type that it was adapted to. Building the three for a class of the JDK replaces our classes in those caches.
     */
    private static void displaceOurRecords() {
        try {
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(
                        MethodHandles.lookup(),
                        method,
                        MethodHandle.class,
                        String.class,
                        "value",
                        MethodHandles.identity(String.class));
            }
        } catch (Throwable e) {
            System.getLogger(Unloading.class.getName())
                    .log(System.Logger.Level.DEBUG, "The JDK may still refer to doris-lite's classes", e);
        }
    }
}
