package io.dorislite.tier;

import io.dorislite.catalog.Resource;
import io.dorislite.catalog.StorageCatalog;
import io.dorislite.segment.SegmentLocation;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Connects to each resource when it is first needed, and again after it has been altered. Thread-safe. */
final class ResourceConnections {
    private final Supplier<StorageCatalog> storage;
    private final KeyFile keys;
    private final Map<Long, ResourceConnection> connected = new HashMap<>();

    ResourceConnections(Supplier<StorageCatalog> storage, KeyFile keys) {
        this.storage = storage;
        this.keys = keys;
    }

    synchronized ResourceConnection of(long resourceId) {
        Resource resource = storage.get().resource(resourceId);
        ResourceConnection connection = connected.get(resourceId);
        if (connection == null || !connection.resource().equals(resource)) {
            connection = ResourceConnection.of(resource, resource.hasKeys() ? keys.of(resource) : null);
            connected.put(resourceId, connection);
        }
        return connection;
    }

    /** Returns the connection through which a cold segment is read. */
    ResourceConnection of(SegmentLocation.Remote place) {
        return of(((SegmentLocation.InObject) place).resourceId());
    }

    /** Names a cold segment's object for an error message, without connecting. */
    String describe(SegmentLocation.Remote place) {
        return findConnected(((SegmentLocation.InObject) place).resourceId())
                .map(connection -> connection.describe(place.object()))
                .orElse(place.object());
    }

    synchronized Optional<ResourceConnection> findConnected(long resourceId) {
        return Optional.ofNullable(connected.get(resourceId));
    }

    synchronized void forget(long resourceId) {
        connected.remove(resourceId);
    }
}
