package io.dorislite.function.builtin;

import static io.dorislite.function.BoundScalar.Trait.VOLATILE;
import static io.dorislite.function.VectorArrays.doubles;

import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.Kernel;
import io.dorislite.function.RowKernels;
import io.dorislite.type.DataType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** The function {@code sleep}. The binder makes it, since it must end when its statement is cancelled or runs out of time. */
public final class Sleep {
    private static final long NANOS_BETWEEN_CHECKS = 10_000_000;

    private Sleep() {}

    public static BoundScalar until(Cancellation cancellation) {
        Kernel kernel = RowKernels.ofLong((arguments, row) -> {
            double seconds = doubles(arguments[0])[row];
            if (!(seconds >= 0)) {
                throw ErrorCode.INVALID_ARGUMENT.exception(
                        "The seconds of sleep must be 0 or more, but are " + seconds);
            }
            long start = System.nanoTime();
            long nanos = (long) (seconds * 1e9);
            for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - start)) {
                cancellation.check();
                LockSupport.parkNanos(Math.min(left, NANOS_BETWEEN_CHECKS));
            }
            return 0;
        });
        return new BoundScalar("sleep", List.of(DataType.DOUBLE), DataType.BOOLEAN, Set.of(VOLATILE), () -> kernel);
    }
}
