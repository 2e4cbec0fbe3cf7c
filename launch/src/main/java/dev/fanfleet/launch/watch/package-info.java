/** Shows a job or a run live in a notebook. */
@NullMarked
package dev.fanfleet.launch.watch;

import org.jspecify.annotations.NullMarked;
