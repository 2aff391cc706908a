package io.dorislite.command.job;

import io.dorislite.catalog.Job;
import io.dorislite.sql.Quoting;
import io.dorislite.sql.ast.Refresh;
import io.dorislite.type.DataType;
import io.dorislite.type.value.TextForm;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;

/** Writes a job as SQL. */
public final class JobText {
    /** The latest first run. Later times cannot be written in every time zone. */
    static final Instant LAST_TIME = Instant.parse("9999-01-01T00:00:00Z");

    private JobText() {}

    public static String createStatement(Job job) {
        return "CREATE JOB " + Quoting.name(job.name()) + " ON SCHEDULE " + schedule(job.schedule(), job.zone())
                + (job.comment().isEmpty() ? "" : " COMMENT " + Quoting.string(job.comment())) + " DO\n"
                + job.statement();
    }

    static String schedule(Job.Schedule schedule, ZoneId zone) {
        String first = Quoting.string(time(schedule.first(), zone));
        return schedule.interval() == null
                ? "AT " + first
                : new Refresh.Schedule(schedule.interval(), null).interval() + " STARTS " + first
                        + (schedule.end() == null ? "" : " ENDS " + Quoting.string(time(schedule.end(), zone)));
    }

    /** Returns a time to the second, with its offset. */
    static String time(Instant time, ZoneId zone) {
        return TextForm.of(DataType.timestamptz(0), TimeUnit.SECONDS.toMicros(time.getEpochSecond()), zone);
    }
}
