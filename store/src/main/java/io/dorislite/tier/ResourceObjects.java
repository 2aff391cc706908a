package io.dorislite.tier;

import io.dorislite.catalog.Resource;
import io.dorislite.segment.SegmentSource;
import java.util.Map;

/** Gives a process other than the database's own the cold segments of an S3 resource. */
public final class ResourceObjects {
    private ResourceObjects() {}

    /** Connects to the resource that has these properties, with this process's own credentials. */
    public static SegmentSource of(Map<String, String> properties) {
        return ResourceConnection.of(new Resource(0, "", properties, false, true), null);
    }
}
