/** The fake Slurm: its commands, its queue, and the files that its jobs would write. It shares no code with the launcher. */
@NullMarked
package dev.fanfleet.testkit.internal.slurm;

import org.jspecify.annotations.NullMarked;
