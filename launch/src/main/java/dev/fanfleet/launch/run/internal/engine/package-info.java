/** Takes a run from its record to its end. */
@NullMarked
package dev.fanfleet.launch.run.internal.engine;

import org.jspecify.annotations.NullMarked;
