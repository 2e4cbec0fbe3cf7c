/** Finds out why hosts are not ready for a job, and how to fix them. Start at {@link Preflight}. */
@NullMarked
package dev.fanfleet.launch.preflight;

import org.jspecify.annotations.NullMarked;
