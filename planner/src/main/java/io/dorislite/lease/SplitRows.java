package io.dorislite.lease;

import static java.util.Objects.requireNonNull;

import io.dorislite.catalog.Index;
import io.dorislite.catalog.Partition;
import io.dorislite.catalog.Resource;
import io.dorislite.catalog.Rowset;
import io.dorislite.catalog.Table;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The content of a split that a worker computes.
 *
 * @param catalog an encoded catalog of one table, with only the split's rows
 * @param places where each of its segments can be read, by the name that it has in the catalog
 */
record SplitRows(byte[] catalog, Map<String, Place> places) {
    /** This many bytes at the end of a segment have its id, its directory and some zone maps. */
    private static final int TAIL_BYTES = 1024;

    /**
     * A segment can always be read from the holder, and perhaps also from a file or an object.
     *
     * @param isRemote whether each read ends in a request to an object store, even if it goes through the holder
     */
    record Place(
            long bytes,
            boolean isRemote,
            @Nullable InFile file,
            @Nullable InObject object) {
        ByteRange tail() {
            return tailOf(bytes);
        }
    }

    /** @param tail the segment's last bytes, by which a worker tells the file from another database's of the same name */
    record InFile(String name, long offset, byte[] tail) {}

    /** @param resource the properties of the S3 resource, which has no keys among them */
    record InObject(Map<String, String> resource, String name) {}

    private static ByteRange tailOf(long segmentBytes) {
        int length = (int) Math.min(segmentBytes, TAIL_BYTES);
        return new ByteRange(segmentBytes - length, length);
    }

    /**
     * @param namesFiles whether the worker can read the database's directory
     * @param resources gives a resource by its id, or null if the worker is not to read its objects
     */
    static SplitRows of(
            Table table,
            Index index,
            List<Partition> partitions,
            boolean namesFiles,
            Function<Long, @Nullable Resource> resources) {
        Map<Long, SegmentLocation> locations = new HashMap<>();
        Map<String, Place> places = new HashMap<>();
        for (Partition partition : partitions) {
            for (Rowset rowset : partition.rowsets(index.id())) {
                Segment segment = rowset.segment();
                String name = SegmentAccess.name(table, partition, index, segment);
                locations.put(segment.id(), new SegmentLocation.InSource(name, 0));
                places.put(name, placeOf(segment, namesFiles, resources));
            }
        }
        return new SplitRows(
                CatalogSnapshot.encode(
                        SplitCatalogs.of(List.of(SplitCatalogs.with(table, index, partitions))),
                        0,
                        segment -> requireNonNull(locations.get(segment.id()))),
                places);
    }

    private static Place placeOf(Segment segment, boolean namesFiles, Function<Long, @Nullable Resource> resources) {
        SegmentLocation location = segment.location();
        if (location instanceof SegmentLocation.InObject cold) {
            Resource resource = resources.apply(cold.resourceId());
            return new Place(
                    segment.bytes(),
                    true,
                    null,
                    resource == null ? null : new InObject(resource.properties(), cold.object()));
        }
        InFile file = namesFiles && location instanceof SegmentLocation.InFile local
                ? new InFile(local.file(), local.offset(), segment.content(tailOf(segment.bytes())))
                : null;
        return new Place(segment.bytes(), segment.isRemote(), file, null);
    }

    byte[] encode() {
        Encoder out = new Encoder();
        out.bytes(catalog);
        out.list(places.entrySet(), entry -> {
            out.string(entry.getKey());
            write(entry.getValue(), out);
        });
        return out.toArray();
    }

    private static void write(Place place, Encoder out) {
        out.varuint(place.bytes);
        out.flag(place.isRemote);
        out.flag(place.file != null);
        if (place.file != null) {
            out.string(place.file.name);
            out.varuint(place.file.offset);
            out.bytes(place.file.tail);
        }
        out.flag(place.object != null);
        if (place.object != null) {
            out.list(place.object.resource.entrySet(), property -> {
                out.string(property.getKey());
                out.string(property.getValue());
            });
            out.string(place.object.name);
        }
    }

    static SplitRows decode(byte[] bytes) {
        Decoder in = new Decoder(bytes, 0, bytes.length, "of a split");
        return new SplitRows(
                in.bytes(),
                readMap(
                        in,
                        () -> new Place(
                                in.varuint(),
                                in.flag(),
                                in.flag() ? new InFile(in.string(), in.varuint(), in.bytes()) : null,
                                in.flag() ? new InObject(readMap(in, in::string), in.string()) : null)));
    }

    private static <T> Map<String, T> readMap(Decoder in, Supplier<T> value) {
        Map<String, T> map = new LinkedHashMap<>();
        for (int left = in.count(); left > 0; left--) {
            map.put(in.string(), value.get());
        }
        return map;
    }
}
