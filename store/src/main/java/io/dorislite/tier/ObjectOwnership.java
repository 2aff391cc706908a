package io.dorislite.tier;

import io.dorislite.error.Cancellation;
import io.dorislite.io.LocalDisk;
import io.dorislite.io.PrivateFile;
import io.dorislite.io.TextVersion;
import io.dorislite.segment.SegmentLocation;
import io.dorislite.segment.SegmentStore;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Decides which objects of a resource this database directory may delete. A directory uploads only to its own folder,
 * which has a random name, and deletes segments only there:
 *
 * <pre>
 * OWNER/ID-RANDOM.seg   a segment
 * OWNER/token           a random text, replaced before every change to the folder
 * OWNER/claims/OTHER    a line "version=1", and then one for each segment here that a copy of the directory reads
 * </pre>
 *
 * <p>A copy of the directory must never act as the same owner, or each would delete the other's uploads as garbage.
 * Most copies are detected by their path or inode. A clone of the whole disk is not, but whichever of the two uses the
 * store second finds a token that it did not write. A copy takes a new folder, and writes a <em>claim</em> on the
 * objects that it still reads in the old folders.
 *
 * <p>For one thread at a time.
 */
record ObjectOwnership(PrivateFile file, Path directory, long resourceId) {
    private static final String OWNER = "owner";
    private static final String PLACE = "place";
    private static final String TOKEN = "token";
    /**
     * The key of the previous token. The store still has that token if the process died before it could upload the new
     * one.
     */
    private static final String EARLIER_TOKEN = "earlier_token";
    /** The key of the list of folders that belong to the database directories from which this one was copied. */
    private static final String INHERITED = "inherited";
    /** The key of the list of other directories' folders that ADMIN TAKE OVER RESOURCE has given to this directory. */
    private static final String TAKEN_OVER = "taken_over";
    /**
     * The key of a digest of the objects that were in use at the last complete {@link #sweep}. While the same objects
     * are in use, there is no garbage to look for.
     */
    private static final String SWEPT = "swept";

    private static final String CLAIMS = "/claims";
    private static final String CLAIM_START = TextVersion.KEY + "=";

    private String get(String name) {
        return file.read(resourceId).getOrDefault(name, "");
    }

    private void set(Map<String, String> changes) {
        Map<String, String> state = file.read(resourceId);
        state.putAll(changes);
        file.write(resourceId, state);
    }

    private Set<String> folders(String name) {
        return Arrays.stream(get(name).split(",", -1))
                .filter(folder -> !folder.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String folderOf(String object) {
        return object.substring(0, object.indexOf('/'));
    }

    /**
     * Returns this directory's folder in the store, and must precede any change to it. If the path or the stored token
     * shows that this directory is a copy, it takes a new folder. It then replaces the token, and marks a
     * {@link #sweep} as due.
     */
    String confirm(ResourceConnection connection, Cancellation cancellation) {
        boolean isOwner = get(PLACE).equals(LocalDisk.identity(directory));
        String stored = isOwner
                ? connection.readText(get(OWNER) + "/" + TOKEN, cancellation).orElse(get(TOKEN))
                : "";
        if (!isOwner || !(stored.equals(get(TOKEN)) || stored.equals(get(EARLIER_TOKEN)))) {
            Set<String> inherited = folders(INHERITED);
            inherited.addAll(folders(TAKEN_OVER));
            inherited.addAll(folders(OWNER));
            String owner = ResourceConnection.randomName();
            file.write(
                    resourceId,
                    Map.of(OWNER, owner, PLACE, LocalDisk.identity(directory), INHERITED, String.join(",", inherited)));
            stored = "";
        }
        set(Map.of(TOKEN, ResourceConnection.randomName(), EARLIER_TOKEN, stored, SWEPT, ""));
        connection.writeText(get(OWNER) + "/" + TOKEN, get(TOKEN), cancellation);
        return get(OWNER);
    }

    static String newObject(String folder, long segmentId) {
        return folder + "/" + segmentId + "-" + ResourceConnection.randomName().substring(0, 16)
                + SegmentStore.FILE_SUFFIX;
    }

    boolean needsSweep(Set<String> inUse) {
        return !(inUse.isEmpty() && get(OWNER).isEmpty()) && !get(SWEPT).equals(digest(inUse));
    }

    private String digest(Set<String> inUse) {
        return UUID.nameUUIDFromBytes(
                        (LocalDisk.identity(directory) + new TreeSet<>(inUse)).getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    /**
     * Returns whether this directory is a copy that may not yet have written its claims, which keep the original from
     * deleting the objects that the copy reads. It sends no request.
     */
    boolean mayLackClaims(Set<String> inUse) {
        return !inUse.isEmpty()
                && (hasInherited() || !get(PLACE).equals(LocalDisk.identity(directory)))
                && needsSweep(inUse);
    }

    /**
     * Returns whether this directory was copied from another, and so may read objects in folders that only the original
     * may delete from.
     */
    boolean hasInherited() {
        return !get(INHERITED).isEmpty();
    }

    /**
     * Collects garbage: deletes the unreferenced objects in this directory's folders, and renews its claims in other
     * folders. No upload may be running.
     *
     * @return how many objects remain only because a copy claims them
     */
    int sweep(ResourceConnection connection, Set<String> inUse, Cancellation cancellation) {
        Set<String> own = new TreeSet<>(Set.of(confirm(connection, cancellation)));
        own.addAll(folders(TAKEN_OVER));
        Map<String, List<String>> byFolder =
                inUse.stream().sorted().collect(Collectors.groupingBy(ObjectOwnership::folderOf));
        Set<String> inherited = folders(INHERITED);
        inherited.addAll(byFolder.keySet());
        inherited.removeAll(own);
        set(Map.of(INHERITED, String.join(",", inherited)));
        for (String folder : inherited) {
            String claim = folder + CLAIMS + "/" + get(OWNER);
            if (byFolder.containsKey(folder)) {
                connection.writeText(
                        claim,
                        CLAIM_START + TextVersion.CURRENT + "\n" + String.join("\n", byFolder.get(folder)),
                        cancellation);
            } else {
                connection.delete(claim, cancellation);
            }
        }
        int spared = 0;
        for (String folder : own) {
            spared += sweep(connection, folder, inUse, cancellation);
        }
        if (spared == 0) {
            set(Map.of(SWEPT, digest(inUse)));
        }
        return spared;
    }

    private static int sweep(
            ResourceConnection connection, String folder, Set<String> inUse, Cancellation cancellation) {
        List<String> objects = connection.list(folder, cancellation);
        List<String> unused = objects.stream()
                .filter(SegmentLocation.InObject::isName)
                .filter(object -> !inUse.contains(object))
                .toList();
        Set<String> claimed = new HashSet<>();
        for (String object : objects) {
            if (!unused.isEmpty() && object.startsWith(folder + CLAIMS + "/")) {
                connection
                        .readText(object, cancellation)
                        .ifPresent(claim -> claimed.addAll(readClaim(connection.describe(object), claim)));
            }
        }
        unused.stream()
                .filter(object -> !claimed.contains(object))
                .forEach(object -> connection.delete(object, cancellation));
        connection.bucket().abortUploads(connection.key(folder + "/"), cancellation);
        return (int) unused.stream().filter(claimed::contains).count();
    }

    /** Parses a claim. An unreadable claim stops the sweep, because it might name any object. */
    private static List<String> readClaim(String file, String text) {
        List<String> lines = text.lines().toList();
        TextVersion.expect(file, text.startsWith(CLAIM_START) ? lines.get(0).substring(CLAIM_START.length()) : null);
        return lines.subList(1, lines.size());
    }

    /** Takes over all inherited folders and drops their claims, on the user's word that every other copy is gone. */
    void takeOver(ResourceConnection connection, Set<String> inUse, Cancellation cancellation) {
        String owner = confirm(connection, cancellation);
        Set<String> taken = folders(TAKEN_OVER);
        taken.addAll(folders(INHERITED));
        inUse.forEach(object -> taken.add(folderOf(object)));
        taken.remove(owner);
        for (String folder : taken) {
            // If the old owner returns after all, it finds a token that it did not write, and deletes nothing.
            connection.writeText(folder + "/" + TOKEN, ResourceConnection.randomName(), cancellation);
        }
        set(Map.of(INHERITED, "", TAKEN_OVER, String.join(",", taken)));
        taken.add(owner);
        taken.forEach(folder -> connection
                .list(folder + CLAIMS, cancellation)
                .forEach(claim -> connection.delete(claim, cancellation)));
    }

    /** Deletes the token, which is the folder's last object. Call it after a sweep that left no segment. */
    void leave(ResourceConnection connection, Cancellation cancellation) {
        for (String folder : folders(OWNER)) {
            connection.delete(folder + "/" + TOKEN, cancellation);
        }
    }

    boolean hasBegun() {
        return !get(OWNER).isEmpty();
    }

    void forget() {
        file.write(resourceId, Map.of());
    }
}
