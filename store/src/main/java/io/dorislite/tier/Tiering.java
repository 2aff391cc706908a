package io.dorislite.tier;

import io.dorislite.catalog.Catalog;
import io.dorislite.catalog.Resource;
import io.dorislite.catalog.StorageCatalog;
import io.dorislite.commit.Committer;
import io.dorislite.commit.WriteTarget;
import io.dorislite.compaction.Compactor;
import io.dorislite.error.Cancellation;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.io.Disk;
import io.dorislite.io.LocalDisk;
import io.dorislite.s3.Credentials;
import io.dorislite.s3.S3Settings;
import io.dorislite.schedule.Scheduler;
import io.dorislite.segment.Segment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tiered storage for one open database: the operations that statements perform on resources. Thread-safe. */
public final class Tiering implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Tiering.class.getName());
    private static final Duration LONGEST_WAIT_TO_CLAIM = Duration.ofSeconds(5);

    /** The requests made to a resource since the database was opened or the resource was last altered. */
    public record Traffic(long requests, long bytesReceived) {}

    private final Committer committer;
    private final boolean acts;
    private final KeyFile keys;
    private final ResourceConnections connections;
    private final ColdReader reader;
    private final RowsetPlacement placement;
    private final TieringScheduler background;

    /** Storage policies take effect only if tiering is enabled and the database is in a local directory. */
    public Tiering(
            Committer committer,
            Compactor compactor,
            Scheduler scheduler,
            Disk disk,
            boolean enabled,
            long cacheLimit) {
        Path local = disk instanceof LocalDisk files ? files.directory() : null;
        this.committer = committer;
        Path directory = local == null ? Path.of("") : local;
        acts = enabled && local != null;
        keys = new KeyFile(local);
        connections = new ResourceConnections(() -> committer.catalog().storage(), keys);
        reader = new ColdReader(
                connections::of, connections::describe, new FileCache(directory.resolve("cold-cache"), cacheLimit));
        placement = new RowsetPlacement(
                committer, compactor, new SegmentMover(committer, disk), connections, reader, directory);
        background = new TieringScheduler(scheduler, this::activeResources, placement);
        committer.log().segments().attach(reader);
    }

    /**
     * If this directory is a copy, claims the objects that it reads, so that its original does not delete them. This
     * runs on opening, since the database may be closed again before the first background round.
     */
    public void claimObjects() {
        for (Resource resource : activeResources()) {
            try {
                placement.claim(resource, new Cancellation(LONGEST_WAIT_TO_CLAIM));
            } catch (DatabaseException e) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "If this directory is a copy, its original does not know of it yet, and may delete what it reads in resource `"
                                + resource.name() + "`",
                        e);
            }
        }
    }

    /** Starts the background rounds, which continue for as long as there are active resources. */
    public void start() {
        background.wake();
    }

    /** Returns false if resources and policies are only recorded, and no rowset moves. */
    public boolean acts() {
        return acts;
    }

    private List<Resource> activeResources() {
        return committer.catalog().storage().resources().stream()
                .filter(resource -> acts && resource.active())
                .toList();
    }

    /** Returns the resource's own credentials, or null if it uses those in the environment. */
    public @Nullable Credentials keysOf(Resource resource) {
        return resource.hasKeys() ? keys.of(resource) : null;
    }

    public Traffic traffic(Resource resource) {
        return connections
                .findConnected(resource.id())
                .map(connection -> new Traffic(
                        connection.bucket().requests(), connection.bucket().bytesReceived()))
                .orElse(new Traffic(0, 0));
    }

    /** Returns the error message of the resource's last background round, if that round failed. */
    public Optional<String> failure(Resource resource) {
        return background.failure(resource.id());
    }

    /** Creates or replaces a resource. The connection is tested first, unless a property disables that. */
    public void define(Resource resource, @Nullable Credentials newKeys, Cancellation cancellation) {
        requireFreeName(resource);
        if (acts) {
            ResourceConnection connection =
                    ResourceConnection.of(resource, newKeys != null ? newKeys : keysOf(resource));
            if (new S3Settings(resource.properties(), Map.of()).flag(S3Settings.VALIDITY_CHECK, true)) {
                connection.probe(cancellation);
            }
        }
        placement.step(cancellation, () -> {
            requireFreeName(resource);
            if (newKeys != null) {
                keys.put(resource.id(), newKeys);
            }
            committer.alter(
                    cancellation, catalog -> catalog.with(catalog.storage().with(resource)));
            connections.forget(resource.id());
            return 0;
        });
        background.wake();
    }

    private void requireFreeName(Resource resource) {
        if (committer
                .catalog()
                .storage()
                .findResource(resource.name())
                .filter(old -> old.id() != resource.id())
                .isPresent()) {
            throw ErrorCode.ALREADY_EXISTS.exception("Resource `" + resource.name() + "` already exists");
        }
    }

    /**
     * Brings the resource's segments back to local disk, deletes its objects and drops it. A resource that holds no
     * segment can be dropped even if its store is unreachable.
     */
    public void drop(Resource resource, Cancellation cancellation, Consumer<String> warnings) {
        committer.catalog().storage().requireUnused(resource);
        if (acts) {
            placement.moveAll(resource, target -> true, RowsetPlacement.Pace.LEAVING, cancellation);
        }
        placement.step(cancellation, () -> {
            if (!placement.objectsIn(resource).isEmpty()) {
                throw ErrorCode.OBJECT_IN_USE.exception("Cannot drop resource `" + resource.name() + "`: "
                        + (acts
                                ? "an open result or transaction still reads rowsets in it"
                                : "it holds rowsets, and tiering is off"));
            }
            ObjectOwnership ownership = placement.ownership(resource);
            if (acts && ownership.hasBegun()) {
                leave(resource, ownership, cancellation, warnings);
            }
            committer.alter(
                    cancellation, catalog -> catalog.with(catalog.storage().without(resource)));
            ownership.forget();
            keys.remove(resource.id());
            connections.forget(resource.id());
            return 0;
        });
    }

    private void leave(
            Resource resource, ObjectOwnership ownership, Cancellation cancellation, Consumer<String> warnings) {
        try {
            if (placement.sweepNow(resource, cancellation, warnings) == 0) {
                ownership.leave(connections.of(resource.id()), cancellation);
            }
        } catch (DatabaseException e) {
            if (e.code() != ErrorCode.OBJECT_STORE_FAILURE) {
                throw e;
            }
            warnings.accept("Objects that resource `" + resource.name()
                    + "` no longer needed may be left in the store. " + e.getMessage());
        }
    }

    /**
     * Moves the rowsets of the chosen tablets that have a policy to its resource, whatever their age, and brings those
     * of the other chosen tablets back to local disk. Returns how many moved.
     */
    public int coolDown(Predicate<WriteTarget> chosen, Cancellation cancellation) {
        requireActs();
        StorageCatalog storage = committer.catalog().storage();
        for (MovePlanner.Tablet tablet : new MovePlanner(committer.catalog(), chosen).tablets()) {
            if (tablet.policy() != null) {
                requireActive(storage.resource(tablet.policy().resourceId()));
            }
        }
        // A merge writes to local disk, so one that ran after this statement would undo it. Moving rowsets can make
        // a merge of cold ones due, hence the second pass.
        int moved = 0;
        for (int pass = 0; pass < 2; pass++) {
            placement.finishDueMerges(chosen, cancellation);
            moved += placement.settle(
                    resourcesOf(chosen, List.of()), chosen, RowsetPlacement.Pace.AT_ONCE, cancellation, warning -> {});
        }
        committer.log().checkpoint(); // Rewrites the packs from which small segments were moved.
        return moved;
    }

    private void requireActs() {
        if (!acts) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "Tiering is off, as the database is in memory or was opened with tiering=false");
        }
    }

    private static void requireActive(Resource resource) {
        if (!resource.active()) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "Resource `" + resource.name() + "` is only recorded; ALTER RESOURCE tests it and puts it to use");
        }
    }

    /**
     * Runs a compaction of some tablets, cools its output, and deletes the objects and cache entries that it replaced.
     *
     * @param purged the segments that the compaction removes from the recycle bin
     */
    public void compact(
            Predicate<WriteTarget> chosen,
            List<Segment> purged,
            Runnable compaction,
            Cancellation cancellation,
            Consumer<String> warnings) {
        List<Resource> resources = resourcesOf(chosen, purged);
        compaction.run();
        if (acts) {
            placement.settle(resources, chosen, RowsetPlacement.Pace.DUE, cancellation, warnings);
        } else if (resources.stream().anyMatch(Resource::active)) {
            placement.purgeCache(cancellation);
            warnings.accept("Tiering is off, so the objects that were replaced stay in the store until it is on");
        }
    }

    /** Returns the resources that the chosen tablets use or have policies for, and those that hold {@code others}. */
    private List<Resource> resourcesOf(Predicate<WriteTarget> chosen, List<Segment> others) {
        Catalog catalog = committer.catalog();
        if (catalog.storage().resources().isEmpty()) {
            return List.of();
        }
        MovePlanner moves = new MovePlanner(catalog, chosen);
        return catalog.storage().resources().stream()
                .filter(resource -> resource.active()
                        && (moves.tablets().stream().anyMatch(tablet -> tablet.goesTo(resource.id()))
                                || !moves.backFrom(resource.id()).isEmpty()
                                || others.stream().anyMatch(segment -> MovePlanner.isIn(segment, resource.id()))))
                .toList();
    }

    /** Takes the user's word that no other copy of this directory exists, and deletes what only a copy would read. */
    public void takeOver(Resource resource, Cancellation cancellation) {
        requireActs();
        requireActive(resource);
        placement.step(cancellation, () -> {
            placement
                    .ownership(resource)
                    .takeOver(connections.of(resource.id()), placement.objectsIn(resource), cancellation);
            return placement.sweepNow(resource, cancellation, warning -> {});
        });
    }

    /** Stops cold reads and background rounds. A move that was not committed is redone after the next opening. */
    @Override
    public void close() {
        reader.close();
        placement.close();
        background.close();
    }
}
