package io.dorislite.command;

import io.dorislite.access.Rights;
import io.dorislite.catalog.Accounts;
import io.dorislite.catalog.Grant;
import io.dorislite.catalog.Job;
import io.dorislite.catalog.Privilege;
import io.dorislite.error.ErrorCode;
import io.dorislite.file.io.FilePolicy;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Who a server's client is, and the limits that the server's settings put on it, whatever it has been granted.
 *
 * @param userId the id of the user in the catalog, or {@link #SERVER_USER}
 * @param folder the real path of the only folder whose files SQL may use, or null if it may use no local files
 * @param s3 whether SQL may use {@code s3://} paths and change resources
 */
public record AccessPolicy(
        String user,
        long userId,
        boolean mayWrite,
        @Nullable Path folder,
        boolean s3) {
    /** Stands for the id of {@code admin} and {@code reader}, which are not in the catalog. */
    public static final long SERVER_USER = 0;

    /** The policy of {@code admin} or {@code reader}. */
    public AccessPolicy(String user, boolean mayWrite, @Nullable Path folder, boolean s3) {
        this(user, SERVER_USER, mayWrite, folder, s3);
    }

    /** Returns the policy under which a job runs, or null if an embedded connection created it. */
    public static @Nullable AccessPolicy of(Job.Definer definer) {
        Path folder = definer.folder() == null ? null : Path.of(definer.folder());
        return definer.remote() ? new AccessPolicy(definer.user(), definer.userId(), true, folder, definer.s3()) : null;
    }

    Job.Definer asDefiner() {
        return new Job.Definer(user, userId, true, folder == null ? null : folder.toString(), s3);
    }

    /** Returns the user's rights, or throws if the user has been dropped. */
    public Rights rights(Accounts accounts) {
        Rights rights = userId == SERVER_USER
                ? Rights.ofServerUser(user)
                : accounts.findUser(user)
                        .filter(found -> found.id() == userId)
                        .map(found -> Rights.of(found, accounts))
                        .orElse(null);
        if (rights == null) {
            throw ErrorCode.LOGIN_FAILED.exception("Access denied for user '" + user + "', which has been dropped");
        }
        return rights;
    }

    public FilePolicy files(Rights rights) {
        return rights.has(Privilege.USAGE, Grant.Target.EVERYTHING)
                ? FilePolicy.remote(folder, mayWrite, s3)
                : FilePolicy.NOT_GRANTED;
    }
}
