/** Draws a run for a notebook. */
@NullMarked
package dev.fanfleet.launch.run.internal.card;

import org.jspecify.annotations.NullMarked;
