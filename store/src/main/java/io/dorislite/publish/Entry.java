package io.dorislite.publish;

import io.dorislite.io.Decoder;
import io.dorislite.io.Encoder;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One record of a publication's log. The head is a copy of the newest, without its snapshot.
 *
 * <pre>
 * magic:"DLPE"  version:i32  publication:i64  number  checkpoint  time:varint  token:i64  closed:flag
 * optional(snapshot:bytes)  crc32c:i32
 * </pre>
 *
 * @param publication a random id, which all entries share
 * @param checkpoint the number of the latest entry that holds a whole catalog, or 0 if there is none yet
 * @param time when the database was last known to be in this state, by the publisher's clock
 * @param token a random number, which tells the directory that may write the next entry
 * @param closed whether the publisher closed the database after this entry
 * @param snapshot a {@link io.dorislite.log.CatalogSnapshot}, or null if the entry only changes the token
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
record Entry(
        long publication,
        long number,
        long checkpoint,
        Instant time,
        long token,
        boolean closed,
        byte @Nullable [] snapshot) {
    private static final int MAGIC = 0x45504C44;
    private static final int VERSION = 1;

    static Entry decode(byte[] bytes, String file) {
        Decoder in = Decoder.checked(bytes, file, "its content");
        in.expectFormat(MAGIC, VERSION, VERSION);
        return new Entry(
                in.i64(),
                in.varuint(),
                in.varuint(),
                Instant.ofEpochMilli(in.varint()),
                in.i64(),
                in.flag(),
                in.flag() ? in.bytes() : null);
    }

    byte[] encode() {
        Encoder out = new Encoder();
        out.i32(MAGIC);
        out.i32(VERSION);
        out.i64(publication);
        out.varuint(number);
        out.varuint(checkpoint);
        out.varint(time.toEpochMilli());
        out.i64(token);
        out.flag(closed);
        out.flag(snapshot != null);
        Optional.ofNullable(snapshot).ifPresent(out::bytes);
        out.checksum(0);
        return out.toArray();
    }

    /** Returns the head that names this entry, and says that its state still held at that time. */
    Entry asHead(Instant confirmed) {
        return new Entry(publication, number, checkpoint, confirmed, token, closed, null);
    }

    Entry followedBy(byte[] state, boolean isWhole, Instant at) {
        return new Entry(publication, number + 1, isWhole ? number + 1 : checkpoint, at, token, false, state);
    }

    Entry followedByToken(long newToken, boolean closes) {
        return new Entry(publication, number + 1, checkpoint, time, newToken, closes, null);
    }
}
