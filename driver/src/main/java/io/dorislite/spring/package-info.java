/**
 * Tells Spring Boot the driver's class, and Spring Data JDBC the dialect. Only Spring loads these classes, through the
 * jar's {@code spring.factories}.
 */
@NullMarked
package io.dorislite.spring;

import org.jspecify.annotations.NullMarked;
