package io.dorislite.lease;

import static java.util.Objects.requireNonNull;

import io.dorislite.error.Cancellation;
import io.dorislite.io.ByteRange;
import io.dorislite.segment.SegmentSource;
import io.dorislite.tier.ResourceObjects;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gets the bytes of a split's segments for a worker: from their objects or files if the split says where those are, and
 * otherwise from the holder. A file that cannot be read is also left to the holder, which may have moved the segment.
 */
final class SplitSource implements SegmentSource {
    private static final System.Logger LOG = System.getLogger(SplitSource.class.getName());

    /** A segment up to this size is fetched from the holder in one request, instead of several for each column. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final int SMALL_SEGMENTS_KEPT = 16;
    private static final int OBJECT_CONNECTIONS = 4;

    /** The clients of buckets, by their resources' properties. Tasks share them, to reuse connections and credentials. */
    private static final Map<Map<String, String>, SegmentSource> BUCKETS = new ConcurrentHashMap<>();

    private final LeaseClient holder;
    private final String lease;
    private final Map<String, SplitRows.Place> places;
    private final @Nullable String directory;
    private final int connections;

    /** For each segment whose file has been tried, whether that holds it. */
    private final Map<String, Boolean> isInFile = new ConcurrentHashMap<>();

    private final Map<String, byte[]> small = new LinkedHashMap<>();

    SplitSource(LeaseClient holder, String lease, Map<String, SplitRows.Place> places, @Nullable String directory) {
        this.holder = holder;
        this.lease = lease;
        this.places = places;
        this.directory = directory;
        connections = places.values().stream().anyMatch(SplitRows.Place::isRemote) ? OBJECT_CONNECTIONS : 0;
    }

    @Override
    public byte[] read(String name, ByteRange range, Cancellation cancellation) {
        SplitRows.Place place = requireNonNull(places.get(name));
        SplitRows.InObject object = place.object();
        if (object != null) {
            return BUCKETS.computeIfAbsent(object.resource(), ResourceObjects::of)
                    .read(object.name(), range, cancellation);
        }
        byte[] fromFile = readFile(name, place, range);
        if (fromFile != null) {
            return fromFile;
        }
        return place.bytes() > SMALL_BYTES
                ? holder.read(lease, name, range.offset(), range.length())
                : Arrays.copyOfRange(whole(name, place), (int) range.offset(), (int) range.offset() + range.length());
    }

    private byte @Nullable [] readFile(String name, SplitRows.Place place, ByteRange range) {
        SplitRows.InFile stored = place.file();
        if (stored == null || directory == null || !isInFile.getOrDefault(name, true)) {
            return null;
        }
        try (RandomAccessFile file = new RandomAccessFile(new File(directory, stored.name()), "r")) {
            if (!isInFile.containsKey(name) && !Arrays.equals(read(file, stored, place.tail()), stored.tail())) {
                throw new IOException("it is a file of another database");
            }
            isInFile.put(name, true);
            return read(file, stored, range);
        } catch (IOException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A segment is read from the holder instead of " + new File(directory, stored.name()) + ": " + e);
            isInFile.put(name, false);
            return null;
        }
    }

    private static byte[] read(RandomAccessFile file, SplitRows.InFile stored, ByteRange range) throws IOException {
        byte[] bytes = new byte[range.length()];
        file.seek(stored.offset() + range.offset());
        file.readFully(bytes);
        return bytes;
    }

    private synchronized byte[] whole(String name, SplitRows.Place place) {
        if (!small.containsKey(name) && small.size() == SMALL_SEGMENTS_KEPT) {
            small.remove(small.keySet().iterator().next());
        }
        return small.computeIfAbsent(name, absent -> holder.read(lease, name, 0, (int) place.bytes()));
    }

    @Override
    public String describe(String name) {
        return "segment " + name + " of the leased snapshot";
    }

    @Override
    public int connections() {
        return connections;
    }
}
