/**
 * Describes a schema to jOOQ's code generator, which loads this package only if its configuration names it.
 */
@NullMarked
package io.dorislite.jooq;

import org.jspecify.annotations.NullMarked;
