/**
 * The catalog for Apache Spark, a DataSource V2. Spark's executors read and write segments themselves, under leases from
 * the process that holds the database. Spark is a provided dependency, and nothing else loads this package.
 */
@NullMarked
package io.dorislite.spark;

import org.jspecify.annotations.NullMarked;
