/** Runs commands as processes, here or behind an SSH client. */
@NullMarked
package dev.fanfleet.core.internal.process;

import org.jspecify.annotations.NullMarked;
