package io.dorislite.log;

import io.dorislite.catalog.Resource;
import io.dorislite.catalog.StorageCatalog;
import io.dorislite.catalog.StoragePolicy;
import io.dorislite.io.ByteRange;
import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import io.dorislite.segment.SegmentLocation;
import java.util.function.Predicate;

/**
 * Serializes resources, storage policies and the locations of segments.
 *
 * <pre>
 * storage:  list(resource)  list(policy)
 * resource: id  name:string  properties:map  hasKeys:flag  active:flag
 * policy:   name:string  resourceId  fixedTime:flag  seconds:varint
 * location: 0 content:bytes | 1 file:string offset | 2 resourceId object:string crc:i32 file:string list(offset length)
 *           | 3 object:string offset
 * </pre>
 */
final class StorageFormat {
    private static final int IN_MEMORY = 0;
    private static final int IN_FILE = 1;
    private static final int IN_OBJECT = 2;
    private static final int IN_SOURCE = 3;

    private StorageFormat() {}

    static void write(StorageCatalog storage, Encoder out) {
        out.list(storage.resources(), resource -> {
            out.varuint(resource.id());
            out.string(resource.name());
            DefinitionFormat.write(resource.properties(), out);
            out.flag(resource.hasKeys());
            out.flag(resource.active());
        });
        out.list(storage.policies(), policy -> {
            out.string(policy.name());
            out.varuint(policy.resourceId());
            out.flag(policy.fixedTime());
            out.varint(policy.seconds());
        });
    }

    static StorageCatalog readStorage(Decoder in) {
        return new StorageCatalog(
                in.list(() ->
                        new Resource(in.varuint(), in.string(), DefinitionFormat.readMap(in), in.flag(), in.flag())),
                in.list(() -> new StoragePolicy(in.string(), in.varuint(), in.flag(), in.varint())));
    }

    static void write(SegmentLocation location, Encoder out) {
        if (location instanceof SegmentLocation.InFile place) {
            out.u8(IN_FILE);
            out.string(place.file());
            out.varuint(place.offset());
        } else if (location instanceof SegmentLocation.InObject place) {
            out.u8(IN_OBJECT);
            out.varuint(place.resourceId());
            out.string(place.object());
            out.i32(place.checksum());
            out.string(place.file());
            out.list(place.kept(), range -> {
                out.varuint(range.offset());
                out.varuint(range.length());
            });
        } else if (location instanceof SegmentLocation.InSource place) {
            out.u8(IN_SOURCE);
            out.string(place.object());
            out.varuint(place.offset());
        } else {
            out.u8(IN_MEMORY);
            out.bytes(((SegmentLocation.InMemory) location).bytes());
        }
    }

    static SegmentLocation readLocation(Decoder in) {
        return switch (in.count(IN_OBJECT)) {
            case IN_MEMORY -> new SegmentLocation.InMemory(in.bytes());
            case IN_FILE -> new SegmentLocation.InFile(name(in, Manifest::isOwnFile), in.varuint());
            default ->
                new SegmentLocation.InObject(
                        in.varuint(),
                        name(in, SegmentLocation.InObject::isName),
                        in.i32(),
                        name(in, Manifest::isOwnFile),
                        in.list(() -> new ByteRange(in.varuint(), in.count())));
        };
    }

    /** Reads a location in a {@link CatalogSnapshot}, which cannot name a file of a directory. */
    static SegmentLocation readSnapshotLocation(Decoder in) {
        return switch (in.u8()) {
            case IN_MEMORY -> new SegmentLocation.InMemory(in.bytes());
            case IN_SOURCE -> new SegmentLocation.InSource(in.string(), in.varuint());
            default -> throw in.damage("it gives a segment a place that only its own database can read");
        };
    }

    private static String name(Decoder in, Predicate<String> possible) {
        String name = in.string();
        if (!possible.test(name)) {
            throw in.damage("it names a file that cannot be a segment's, " + name);
        }
        return name;
    }
}
