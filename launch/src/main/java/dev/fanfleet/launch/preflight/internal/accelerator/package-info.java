/** Checks of devices, their drivers and their daemons. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.accelerator;

import org.jspecify.annotations.NullMarked;
