/**
 * Lets other processes, such as Spark's executors, read a database's segments and write new ones. The process that has
 * the database open is its <em>holder</em>. A <em>lease</em> keeps a snapshot, or the segments of a load, for a limited
 * time. {@link io.dorislite.lease.LeaseClient} makes the requests, and {@link io.dorislite.lease.LeaseService} answers them.
 */
@NullMarked
package io.dorislite.lease;

import org.jspecify.annotations.NullMarked;
