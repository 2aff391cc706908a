package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import io.dorislite.segment.SegmentSource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a publication, and how its states are read from them. N is an entry's number, padded so that names
 * sort by it.
 *
 * <pre>
 * log-N                    an {@link Entry}. It is only ever created, so two publishers cannot both write it
 * head                     says which entry is the newest. After a crash it may be behind
 * checkpoint-N-TIME-FLOOR  empty; says that entry N holds a whole catalog. See {@link Checkpoint}
 * data-N-RANDOM-SIZE.seg   a segment, or a pack of small ones, uploaded for entry N or a later one
 * </pre>
 */
public final class Publication implements SegmentSource {
    static final String HEAD = "head";
    static final String LOG = "log-";
    static final String DATA = "data-";
    static final String CHECKPOINT = "checkpoint-";

    private static final int DIGITS = 12;
    private static final long LAST_NUMBER = 999_999_999_999L;

    /** An entry's name, or that of the file in which it is written first. */
    static final Pattern LOG_NAME = Pattern.compile("log-([0-9]{12})(\\.[0-9a-f-]{36})?");

    private static final Pattern DATA_NAME = Pattern.compile("data-[0-9]{12}-[0-9a-f]{16}-([0-9]{1,18})\\.seg");
    private static final Pattern CHECKPOINT_NAME =
            Pattern.compile("checkpoint-([0-9]{12})-(-?[0-9]{1,18})-([0-9]{12})");

    /**
     * An entry from which states can be read without the entries before it.
     *
     * @param time when it was stored, from which the retention of earlier states counts. Uploads can make this much later
     *     than the entry's own time
     * @param floor no later entry refers to a data object numbered below this, unless the checkpoint does too
     */
    record Checkpoint(long number, Instant time, long floor) {
        String object() {
            return name(CHECKPOINT, number) + "-" + time.toEpochMilli() + name("-", floor);
        }
    }

    private final ObjectFolder folder;

    public Publication(ObjectFolder folder) {
        this.folder = folder;
    }

    ObjectFolder folder() {
        return folder;
    }

    String location() {
        return folder.describe("");
    }

    static String name(String prefix, long number) {
        String digits = Long.toString(number);
        return prefix + "0".repeat(Math.max(0, DIGITS - digits.length())) + digits;
    }

    static String newDataName(long entry, long size) {
        return name(DATA, entry) + "-"
                + UUID.randomUUID().toString().replace("-", "").substring(16) + "-" + size + ".seg";
    }

    /** Returns the size that a data object's name gives. */
    long sizeOf(String object) {
        Matcher name = DATA_NAME.matcher(object);
        if (!name.matches()) {
            throw Decoder.damage(location(), "it names an object that cannot hold segments, " + object);
        }
        return Long.parseLong(name.group(1));
    }

    /** A damaged head counts as missing, since the log can stand in for it and the publisher then writes it again. */
    Optional<Entry> head(Cancellation cancellation) {
        return folder.read(HEAD, cancellation)
                .filter(bytes -> Decoder.hasChecksum(bytes, 0, bytes.length))
                .map(bytes -> Entry.decode(bytes, folder.describe(HEAD)));
    }

    private Optional<Entry> read(String object, Cancellation cancellation) {
        return folder.read(object, cancellation).map(bytes -> Entry.decode(bytes, folder.describe(object)));
    }

    Entry entry(long number, Cancellation cancellation) {
        String object = name(LOG, number);
        Entry entry =
                read(object, cancellation).orElseThrow(() -> Decoder.damage(folder.describe(object), "it is missing"));
        if (entry.number() != number) {
            throw Decoder.damage(folder.describe(object), "it holds entry " + entry.number());
        }
        return entry;
    }

    /** Returns the newest entry as a head, even if the stored head is behind or missing. */
    Optional<Entry> newest(Cancellation cancellation) {
        Optional<Entry> next = head(cancellation)
                .or(() -> folder.list(LOG, name(LOG, LAST_NUMBER), cancellation).stream()
                        .map(LOG_NAME::matcher)
                        .filter(name -> name.matches() && name.group(2) == null)
                        .reduce((earlier, later) -> later)
                        .map(name -> entry(Long.parseLong(name.group(1)), cancellation)));
        Optional<Entry> newest = Optional.empty();
        while (next.isPresent()) {
            newest = next.map(entry -> entry.asHead(entry.time()));
            next = read(name(LOG, next.get().number() + 1), cancellation);
        }
        return newest;
    }

    /** Returns the newest entry, and throws that error unless it has a state. */
    Entry requireNewest(ErrorCode failure, Cancellation cancellation) {
        return newest(cancellation)
                .filter(entry -> entry.checkpoint() > 0)
                .orElseThrow(() -> failure.exception("No database has been published to '" + location()
                        + "' yet; open one with the option publish, and run ADMIN PUBLISH"));
    }

    /** Returns the snapshots of the entries from {@code first} to {@code last}. */
    List<byte[]> snapshots(long first, long last, Cancellation cancellation) {
        return snapshots(first, last, Instant.MAX, cancellation);
    }

    private List<byte[]> snapshots(long first, long last, Instant until, Cancellation cancellation) {
        List<byte[]> snapshots = new ArrayList<>();
        for (long number = first; number <= last; number++) {
            cancellation.check();
            Entry entry = entry(number, cancellation);
            if (entry.time().isAfter(until)) {
                break;
            }
            if (entry.checkpoint() == number) {
                snapshots.clear();
            }
            Optional.ofNullable(entry.snapshot()).ifPresent(snapshots::add);
        }
        return snapshots;
    }

    /** Returns the data objects whose numbers are below the given one. */
    List<String> dataBefore(long number, Cancellation cancellation) {
        return folder.list(DATA, name(DATA, number), cancellation).stream()
                .filter(DATA_NAME.asMatchPredicate())
                .toList();
    }

    /** Returns the checkpoints that are kept, oldest first. */
    List<Checkpoint> checkpoints(Cancellation cancellation) {
        return folder.list(CHECKPOINT, name(CHECKPOINT, LAST_NUMBER), cancellation).stream()
                .map(CHECKPOINT_NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new Checkpoint(
                        Long.parseLong(name.group(1)),
                        Instant.ofEpochMilli(Long.parseLong(name.group(2))),
                        Long.parseLong(name.group(3))))
                .toList();
    }

    /** Returns the snapshots that lead to the newest state, or to the last that was published by a time. */
    public List<byte[]> stateAt(@Nullable Instant time, Cancellation cancellation) {
        Entry newest = requireNewest(ErrorCode.BAD_INPUT_FILE, cancellation);
        Instant until = Objects.requireNonNullElse(time, Instant.MAX);
        if (!newest.time().isAfter(until)) {
            return snapshots(newest.checkpoint(), newest.number(), cancellation);
        }
        List<Checkpoint> kept = checkpoints(cancellation);
        long first = kept.stream()
                .filter(checkpoint -> !checkpoint.time().isAfter(until))
                .mapToLong(Checkpoint::number)
                .max()
                .orElseThrow(() -> ErrorCode.INVALID_ARGUMENT.exception("'" + location() + "' has no state of " + until
                        + "; the oldest that it keeps is of "
                        + (kept.isEmpty() ? newest.time() : kept.get(0).time())));
        return snapshots(first, newest.number(), until, cancellation);
    }

    @Override
    public byte[] read(String object, ByteRange range, Cancellation cancellation) {
        if (range.offset() < 0 || range.end() > sizeOf(object)) {
            throw Decoder.damage(describe(object), "a segment lies outside it");
        }
        try {
            return folder.read(object, range, cancellation);
        } catch (DatabaseException e) {
            throw e.code() != ErrorCode.DAMAGED_FILE
                    ? e
                    : e.code()
                            .exception(
                                    e.getMessage()
                                            + ". If the state that was being read is older than the publisher's publish_retention_seconds, it has expired; try again",
                                    e);
        }
    }

    @Override
    public String describe(String object) {
        return folder.describe(object);
    }

    @Override
    public int connections() {
        return folder.connections();
    }
}
