package io.dorislite.jit;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Calls that the JIT compiler does not inline. Each costs a few nanoseconds, so use them once for a batch or a page, never for a row.
 *
 * <p>Code that runs once for each batch soon counts as hot, and HotSpot then inlines all that it calls, again for each caller. The
 * time to compile grows faster than the number of loops in the unit, to a second for some, and meanwhile the loops that matter wait
 * in the compiler's queue and run unoptimized. A call through this class makes its target a unit of its own, compiled once.
 */
@SuppressWarnings({"FieldCanBeFinal", "NonFinalStaticField"})
public final class NoInline {
    private static final Consumer<Runnable> RUN = Runnable::run;

    // The compiler inlines only through a constant handle, so these must not be final.
    private static MethodHandle accept =
            find(Consumer.class, "accept", MethodType.methodType(void.class, Object.class));
    private static MethodHandle get = find(Supplier.class, "get", MethodType.methodType(Object.class));

    private NoInline() {}

    private static MethodHandle find(Class<?> owner, String name, MethodType type) {
        try {
            return MethodHandles.publicLookup().findVirtual(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    public static void run(Runnable step) {
        accept(RUN, step);
    }

    public static <T> void accept(Consumer<T> step, T argument) {
        try {
            accept.invokeExact(step, (Object) argument);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new IllegalStateException(checked);
        }
    }

    @SuppressWarnings("unchecked") // The handle returns what the supplier does.
    public static <T> T get(Supplier<T> step) {
        try {
            return (T) (Object) get.invokeExact(step);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new IllegalStateException(checked);
        }
    }
}
