/** Launch descriptors, the Slurm and local launchers, and host checks. */
@NullMarked
package dev.fanfleet.launch;

import org.jspecify.annotations.NullMarked;
