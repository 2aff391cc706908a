/** Publishing: copies a database's commits to a folder or a bucket, from which replicas follow it and backups are restored. */
@NullMarked
package io.dorislite.publish;

import org.jspecify.annotations.NullMarked;
