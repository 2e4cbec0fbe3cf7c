/** Writes the bash that every task runs, under any launcher. */
@NullMarked
package dev.fanfleet.launch.internal.script;

import org.jspecify.annotations.NullMarked;
