/** Writes batch scripts, and talks to Slurm's commands. */
@NullMarked
package dev.fanfleet.launch.internal.slurm;

import org.jspecify.annotations.NullMarked;
