/** The checks for one launch, and running probes inside a Slurm allocation. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.job;

import org.jspecify.annotations.NullMarked;
