/** Renders the parts of a job script that all launchers share. */
@NullMarked
package dev.fanfleet.launch.internal.script;

import org.jspecify.annotations.NullMarked;
