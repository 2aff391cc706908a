package io.dorislite.database;

import static io.dorislite.database.Fixtures.assertFails;
import static io.dorislite.database.Fixtures.insert;
import static io.dorislite.database.Fixtures.read;
import static io.dorislite.database.Fixtures.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.KeyModel;
import io.dorislite.catalog.Table;
import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.ByteRange;
import io.dorislite.log.CatalogDelta;
import io.dorislite.log.CatalogSnapshot;
import io.dorislite.log.Snapshot;
import io.dorislite.segment.Segment;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A read-only database that is given its catalogs as bytes. */
class CatalogSnapshotTest {
    /** Keeps each segment in an object of its own, after some padding. */
    private record Objects(int connections, Map<String, byte[]> contents, AtomicInteger reads)
            implements SegmentSource {
        static final int PADDING = 5;

        Objects(int connections) {
            this(connections, new ConcurrentHashMap<>(), new AtomicInteger());
        }

        SegmentLocation put(Segment segment) {
            byte[] object = new byte[PADDING + (int) segment.bytes()];
            System.arraycopy(segment.content(), 0, object, PADDING, (int) segment.bytes());
            contents.put("s" + segment.id(), object);
            return new SegmentLocation.InSource("s" + segment.id(), PADDING);
        }

        @Override
        public byte[] read(String object, ByteRange range, Cancellation cancellation) {
            reads.incrementAndGet();
            return Arrays.copyOfRange(contents.get(object), (int) range.offset(), (int) range.end());
        }

        @Override
        public String describe(String object) {
            return object;
        }
    }

    private static Database reader(SegmentSource source) {
        return Database.ofSnapshots(source, Fixtures.OPTIONS, Fixtures.NO_MERGERS, Fixtures.NO_VIEWS);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aNewCatalogLeavesOpenSnapshotsAndCachedPagesAlone(int connections) {
        Objects source = new Objects(connections);
        try (Database holder = Fixtures.inMemory();
                Database reader = reader(source)) {
            Table table = Fixtures.createQuiet(holder, Fixtures.index(holder, "t", KeyModel.UNIQUE));
            Random random = new Random(1);
            List<List<Object>> rows = IntStream.range(0, 40_000)
                    .mapToObj(key -> row(key, random.nextLong(), "s" + key % 9))
                    .toList();
            insert(holder, table, rows);
            Catalog first = holder.catalog();
            reader.load(List.of(CatalogSnapshot.encode(first, 0, source::put)));
            assertThat(read(reader, table)).isEqualTo(rows);
            if (connections > 0) {
                assertThat(source.reads.get()).isLessThan(6);
            }

            try (Snapshot earlier = reader.snapshot()) {
                insert(holder, table, List.of(row(7, 7, "changed")));
                reader.load(List.of(CatalogSnapshot.encode(new CatalogDelta(first, holder.catalog(), 0, source::put))));
                assertThat(read(reader, table)).isEqualTo(read(holder, table));
                assertThat(read(earlier.catalog(), table)).isEqualTo(rows);
                assertThat(reader.catalog().schemaIdentity())
                        .isSameAs(earlier.catalog().schemaIdentity());
            }

            source.reads.set(0);
            reader.load(List.of(CatalogSnapshot.encode(holder.catalog(), 0, source::put)));
            assertThat(read(reader, table)).isEqualTo(read(holder, table));
            assertThat(source.reads).hasValue(0);
        }
    }

    @Test
    void neitherAWriteNorADamagedSnapshotChangesAnything() {
        Objects source = new Objects(0);
        try (Database holder = Fixtures.inMemory();
                Database reader = reader(source)) {
            Table table = Fixtures.create(holder, "t", KeyModel.DUPLICATE);
            byte[] empty = CatalogSnapshot.encode(holder.catalog(), 0, source::put);
            insert(holder, table, List.of(row(1, 1, "a")));
            byte[] whole = CatalogSnapshot.encode(holder.catalog(), 0, source::put);
            reader.load(List.of(whole));

            assertFails(ErrorCode.READ_ONLY, "read-only", () -> insert(reader, table, List.of(row(2, 2, "b"))));
            whole[whole.length / 2] ^= 1;
            assertFails(ErrorCode.DAMAGED_FILE, "snapshot", () -> reader.load(List.of(empty, whole)));
            byte[] local =
                    CatalogSnapshot.encode(holder.catalog(), 0, segment -> new SegmentLocation.InFile("1.seg", 0));
            assertFails(ErrorCode.DAMAGED_FILE, "only its own database", () -> reader.load(List.of(local)));
            assertThat(read(reader, table)).containsExactly(row(1, 1, "a"));
        }
    }
}
