package io.dorislite.publish;

import io.dorislite.error.Cancellation;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.LocalDisk;
import io.dorislite.io.PrivateFile;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a directory is the one that may go on with a publication. The directory keeps the token of the newest
 * entry, and changes it whenever it starts or stops publishing, so a copy's token soon goes stale. Until then a copy is
 * told by its path and inode. A directory that was closed may move: of it and its copies, the first to open goes on.
 */
final class PublisherToken {
    private static final String TOKEN = "token";
    private static final String PLACE = "place";

    /** The token before the present one, which the publication still has if the process died in between. */
    private static final String EARLIER_TOKEN = "earlier_token";

    private final Publication publication;
    private final PrivateFile file;
    private final String place;
    private final SecureRandom random = new SecureRandom();

    PublisherToken(Publication publication, @Nullable Path directory) {
        this.publication = publication;
        file = new PrivateFile(directory, "publisher");
        place = directory == null ? "" : LocalDisk.identity(directory);
    }

    /** Takes over the publication or starts one, and returns the entry that says so. Throws if it is another's. */
    Entry claim(Cancellation cancellation) {
        Entry newest = publication.newest(cancellation).orElse(null);
        if (newest == null) {
            if (publication.folder().read(Publication.HEAD, cancellation).isPresent()) {
                throw ErrorCode.CANNOT_OPEN.exception("Cannot publish to '" + publication.location()
                        + "': it has a file named " + Publication.HEAD + ", which is not that of a publication");
            }
            newest = new Entry(random.nextLong() >>> 1, 0, 0, Instant.EPOCH, 0, false, null);
        } else if (!mayFollow(newest)) {
            throw ErrorCode.CANNOT_OPEN.exception("Cannot publish to '" + publication.location()
                    + "': another database publishes there, or did. A copy, a restored database, and one that moved"
                    + " without having been closed each need a new location");
        }
        publication.folder().prepare(cancellation);
        return change(newest, false, cancellation);
    }

    private boolean mayFollow(Entry newest) {
        Map<String, String> own = file.read(newest.publication());
        String token = Long.toString(newest.token());
        return place.equals(own.get(PLACE))
                ? token.equals(own.get(TOKEN)) || token.equals(own.get(EARLIER_TOKEN))
                : newest.closed() && token.equals(own.get(TOKEN));
    }

    /** A write that timed out may still reach the store, so the next attempt must give the same token. */
    private long tokenAfter(Entry newest) {
        Map<String, String> own = file.read(newest.publication());
        String attempted = own.get(TOKEN);
        return attempted != null && Long.toString(newest.token()).equals(own.get(EARLIER_TOKEN))
                ? Long.parseLong(attempted)
                : random.nextLong();
    }

    /** Writes an entry with a new token, which is stored in the directory first. */
    Entry change(Entry newest, boolean closes, Cancellation cancellation) {
        Entry next = newest.followedByToken(tokenAfter(newest), closes);
        file.write(
                next.publication(),
                Map.of(TOKEN, Long.toString(next.token()), EARLIER_TOKEN, Long.toString(newest.token()), PLACE, place));
        publication.folder().create(Publication.name(Publication.LOG, next.number()), next.encode(), cancellation);
        publication.folder().replace(Publication.HEAD, next.encode(), cancellation);
        return next;
    }
}
