/** Replaceable time, and work that an interrupt must not stop. */
@NullMarked
package dev.fanfleet.core.internal.time;

import org.jspecify.annotations.NullMarked;
