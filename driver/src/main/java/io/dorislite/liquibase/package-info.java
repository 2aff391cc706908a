/**
 * Lets Liquibase 4 migrate doris-lite. Only Liquibase loads these classes, through the jar's service files. It does so
 * whatever database it migrates, so each class acts only on a {@link io.dorislite.liquibase.DorisLiteDatabase}.
 */
@NullMarked
package io.dorislite.liquibase;

import org.jspecify.annotations.NullMarked;
