/** Runs a launch to its end: with its code and datasets, through failures, and leaving nothing. Start at {@link Runner}. */
@NullMarked
package dev.fanfleet.launch.run;

import org.jspecify.annotations.NullMarked;
