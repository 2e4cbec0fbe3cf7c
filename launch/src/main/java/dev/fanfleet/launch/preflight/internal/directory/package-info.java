/** Checks of directories and mounts. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.directory;

import org.jspecify.annotations.NullMarked;
