/**
 * The dialect for Hibernate 6.6 and 7. Only Hibernate loads these classes, through the jar's service file, so the jar
 * needs Hibernate to compile and not to run.
 */
@NullMarked
package io.dorislite.hibernate;

import org.jspecify.annotations.NullMarked;
