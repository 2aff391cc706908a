package io.dorislite.log;

import io.dorislite.catalog.Catalog;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentStore;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A catalog, or the change from one catalog to the next, encoded for a process that has no access to the directory.
 * Each of its segments is inline, or in a {@link io.dorislite.segment.SegmentSource}.
 *
 * <pre>
 * magic:"DLSN"  version:i32  isWhole:flag  delta  crc32c:i32
 * </pre>
 *
 * @param nextId an id above all that the catalog's database has used
 */
public record CatalogSnapshot(Catalog catalog, long nextId) {
    private static final int MAGIC = 0x4E534C44;
    private static final int OLDEST_VERSION = 2;

    /** {@code locations} must give each segment as {@code InMemory} or {@code InSource}. */
    public static byte[] encode(Catalog catalog, long nextId, Function<Segment, SegmentLocation> locations) {
        return frame(true, new CatalogDelta(Catalog.EMPTY, catalog, nextId, locations));
    }

    /** Encodes a change, which can be applied only to the catalog that it starts from. */
    public static byte[] encode(CatalogDelta change) {
        return frame(false, change);
    }

    private static byte[] frame(boolean isWhole, CatalogDelta delta) {
        Encoder out = new Encoder();
        out.i32(MAGIC);
        out.i32(FormatVersion.CURRENT);
        out.flag(isWhole);
        out.raw(delta.bytes().array(), 0, delta.bytes().size());
        out.checksum(0);
        return out.toArray();
    }

    /** Returns the objects in which a decoded catalog has segments. */
    public static Set<String> objectsOf(Catalog catalog) {
        return catalog.segments()
                .flatMap(segment -> segment.location() instanceof SegmentLocation.InSource place
                        ? Stream.of(place.object())
                        : Stream.empty())
                .collect(Collectors.toSet());
    }

    /** Applies whole catalogs and changes in turn. The result shares its unchanged segments with {@code start}. */
    public static CatalogSnapshot decode(SegmentStore segments, Catalog start, List<byte[]> encoded) {
        LogReplay replay = LogReplay.ofSnapshots(segments, start);
        for (byte[] bytes : encoded) {
            Decoder in = Decoder.checked(bytes, "a catalog snapshot", "its content");
            int version = in.expectFormat(MAGIC, OLDEST_VERSION, FormatVersion.CURRENT);
            if (in.flag()) {
                replay.clear();
            }
            replay.apply(in, version);
        }
        return new CatalogSnapshot(replay.catalogSharing(start), replay.nextId());
    }
}
