package io.dorislite.segment;

import io.dorislite.io.ByteRange;
import java.util.List;
import java.util.regex.Pattern;

/** Where the bytes of a segment are. */
public sealed interface SegmentLocation {
    /** A small segment that is held on the heap, and is durable because its bytes are inside a commit log record. */
    record InMemory(byte[] bytes) implements SegmentLocation {}

    record InFile(String file, long offset) implements SegmentLocation {}

    /** A place outside the database's directory: a range of an immutable object. */
    sealed interface Remote extends SegmentLocation {
        String object();

        /** Where the segment starts in the object. */
        long offset();

        /** Translates a range of the segment to one of the object. */
        default ByteRange inObject(ByteRange range) {
            return new ByteRange(offset() + range.offset(), range.length());
        }
    }

    /** A segment of a database that was opened from a snapshot, in an object of its {@link SegmentSource}. */
    record InSource(String object, long offset) implements Remote {}

    /**
     * A cold segment, which is one whole object in object storage. Its metadata is also kept on local disk, so planning
     * and pruning send no request.
     *
     * @param object the object's name under the resource's root
     * @param checksum the CRC32C of the whole object
     * @param file the local file that holds the {@code kept} ranges of the segment, end to end
     */
    record InObject(long resourceId, String object, int checksum, String file, List<ByteRange> kept) implements Remote {
        private static final Pattern NAME = Pattern.compile("[0-9a-f]+/[0-9]+-[0-9a-f]+\\.seg");

        /** Whether the database could have given an object this name. */
        public static boolean isName(String object) {
            return NAME.matcher(object).matches();
        }

        @Override
        public long offset() {
            return 0;
        }

        /** Returns the offset in the local file of a range of the segment, or -1 if that range is not kept locally. */
        long keptAt(ByteRange requested) {
            long start = 0;
            for (ByteRange range : kept) {
                if (range.encloses(requested)) {
                    return start + requested.offset() - range.offset();
                }
                start += range.length();
            }
            return -1;
        }
    }
}
