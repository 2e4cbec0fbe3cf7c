/** Runs a launch's tasks on this machine. */
@NullMarked
package dev.fanfleet.launch.internal.local;

import org.jspecify.annotations.NullMarked;
