/** Checks for hardware that still answers, but would slow a job down or end it. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.health;

import org.jspecify.annotations.NullMarked;
