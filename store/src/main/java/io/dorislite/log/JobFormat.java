package io.dorislite.log;

import io.dorislite.catalog.Job;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;

/**
 * Serializes a job. A time is a varint of seconds since 1970.
 *
 * <pre>
 * job:      id  name:string  comment:string  database:string  zone:string  statement:string  schedule  definer  created:time  status
 * schedule: first:time  optional(intervalSeconds)  optional(end:time)
 * definer:  user:string  userId  remote:flag  folder:optional(string)  s3:flag
 * </pre>
 */
final class JobFormat {
    private JobFormat() {}

    static void write(Job job, Encoder out) {
        out.varuint(job.id());
        out.string(job.name());
        out.string(job.comment());
        out.string(job.database());
        out.string(job.zone().getId());
        out.string(job.statement());
        Job.Schedule schedule = job.schedule();
        out.varint(schedule.first().getEpochSecond());
        out.flag(schedule.interval() != null);
        if (schedule.interval() != null) {
            out.varuint(schedule.interval().toSeconds());
        }
        out.flag(schedule.end() != null);
        if (schedule.end() != null) {
            out.varint(schedule.end().getEpochSecond());
        }
        Job.Definer definer = job.definer();
        out.string(definer.user());
        out.varuint(definer.userId());
        out.flag(definer.remote());
        out.optionalString(definer.folder());
        out.flag(definer.s3());
        out.varint(job.created().getEpochSecond());
        out.varuint(job.status().ordinal());
    }

    static Job read(Decoder in) {
        try {
            return new Job(
                    in.varuint(),
                    in.string(),
                    in.string(),
                    in.string(),
                    ZoneId.of(in.string()),
                    in.string(),
                    new Job.Schedule(
                            time(in), in.flag() ? Duration.ofSeconds(in.varuint()) : null, in.flag() ? time(in) : null),
                    new Job.Definer(in.string(), in.varuint(), in.flag(), in.optionalString(), in.flag()),
                    time(in),
                    Job.Status.values()[in.count(Job.Status.FINISHED.ordinal())]);
        } catch (DateTimeException e) {
            throw in.damage("a job has an impossible time or time zone");
        }
    }

    private static Instant time(Decoder in) {
        return Instant.ofEpochSecond(in.varint());
    }
}
