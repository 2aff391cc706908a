/** Control over what HotSpot's optimizing compiler takes as one unit, without JVM flags. */
@NullMarked
package io.dorislite.jit;

import org.jspecify.annotations.NullMarked;
