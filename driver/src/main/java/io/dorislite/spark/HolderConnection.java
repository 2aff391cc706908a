package io.dorislite.spark;

import io.dorislite.command.Result;
import io.dorislite.error.Cancellation;
import io.dorislite.lease.LeaseClient;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.meta.Link;
import io.dorislite.remote.Links;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection to the holder that is opened on first use, since a task that reads files or objects may need none. */
final class HolderConnection implements AutoCloseable {
    private final DatabaseUrl url;
    private final Cancellation cancellation;
    private @Nullable Link link;

    HolderConnection(Holder holder, ZoneId zone, Cancellation cancellation) {
        DatabaseUrl given = holder.url();
        Map<String, String> options = new HashMap<>(given.options());
        options.put("time_zone", zone.getId());
        url = new DatabaseUrl(given.target(), options);
        this.cancellation = cancellation;
    }

    synchronized Link link() {
        if (link == null) {
            link = Links.open(url);
        }
        return link;
    }

    LeaseClient leases() {
        return new LeaseClient(request -> link().leaseRequest(request, cancellation));
    }

    Result execute(String sql) {
        return link().compile(sql).execute(List.of(), cancellation, 0, 0);
    }

    @Override
    public synchronized void close() {
        if (link != null) {
            link.close();
        }
    }
}
