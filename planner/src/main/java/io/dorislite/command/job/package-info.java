/** The statements that define scheduled jobs, and the listings of jobs and their tasks. The engine runs the jobs. */
@NullMarked
package io.dorislite.command.job;

import org.jspecify.annotations.NullMarked;
