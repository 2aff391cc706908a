package io.dorislite.catalog;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A statement that runs on a schedule, declared by CREATE JOB.
 *
 * @param database the current database of its creator, in which its statement runs
 * @param zone the time zone of its creator, in which its statement runs
 */
public record Job(
        long id,
        String name,
        String comment,
        String database,
        ZoneId zone,
        String statement,
        Schedule schedule,
        Definer definer,
        Instant created,
        Status status)
        implements NamedList.Item {
    public static final NamedList<Job> NONE = new NamedList<>("job", List.of());

    /** The ordinals are stored. Only a one-time job is stored as FINISHED; a recurring one finishes by the clock. */
    public enum Status {
        RUNNING,
        PAUSED,
        FINISHED
    }

    /**
     * The runs are at {@code first} and at each {@code interval} after it, up to and including {@code end}. All three are
     * whole seconds. A job without an interval runs once.
     */
    public record Schedule(
            Instant first,
            @Nullable Duration interval,
            @Nullable Instant end) {
        public Schedule {
            if (interval != null && interval.toSeconds() < 1) {
                throw new IllegalArgumentException("The interval of a job is under a second");
            }
        }

        /** Returns the first run that is later than a time. */
        public Optional<Instant> runAfter(Instant time) {
            Instant next = first;
            if (!first.isAfter(time)) {
                if (interval == null) {
                    return Optional.empty();
                }
                long passed = (time.getEpochSecond() - first.getEpochSecond()) / interval.toSeconds();
                next = first.plus(interval.multipliedBy(passed + 1));
            }
            return Optional.of(next).filter(run -> end == null || !run.isAfter(end));
        }
    }

    /**
     * Who created a job, and which files they could use.
     *
     * @param userId the user's id in the catalog, or 0 for {@code admin}
     * @param remote whether they were a server's client. If not, the job may use any file
     * @param folder the only local folder that the server allowed, or null if it allowed none
     * @param s3 whether the server allowed {@code s3://} paths
     */
    public record Definer(
            String user,
            long userId,
            boolean remote,
            @Nullable String folder,
            boolean s3) {}

    /** Returns the first run from its creation on, which may be in that same second. */
    public Optional<Instant> firstRun() {
        return schedule.runAfter(created.minusSeconds(1));
    }

    public Status statusAt(Instant now) {
        return schedule.interval != null && schedule.runAfter(now).isEmpty() ? Status.FINISHED : status;
    }

    public Job with(Status newStatus) {
        return new Job(id, name, comment, database, zone, statement, schedule, definer, created, newStatus);
    }
}
