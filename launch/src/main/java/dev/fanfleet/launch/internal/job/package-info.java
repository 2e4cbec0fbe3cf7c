/** What the jobs of all launchers share: waiting for their end, and naming and reading their logs. */
@NullMarked
package dev.fanfleet.launch.internal.job;

import org.jspecify.annotations.NullMarked;
