/** Checks of the Spark catalog, on a cluster of two executor JVMs on loopback and a server in a process of its own. */
@NullMarked
package io.dorislite.tck.spark;

import org.jspecify.annotations.NullMarked;
