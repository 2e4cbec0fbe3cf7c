/** A run's record and its runner's lease, and how they are stored in the working directory. */
@NullMarked
package dev.fanfleet.launch.run.internal.state;

import org.jspecify.annotations.NullMarked;
