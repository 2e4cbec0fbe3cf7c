/** What one launch needs, and the way into a Slurm allocation. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.job;

import org.jspecify.annotations.NullMarked;
