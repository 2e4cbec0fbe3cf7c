/** Renders batch scripts, runs Slurm's commands, and works out the status of jobs. */
@NullMarked
package dev.fanfleet.launch.internal.slurm;

import org.jspecify.annotations.NullMarked;
