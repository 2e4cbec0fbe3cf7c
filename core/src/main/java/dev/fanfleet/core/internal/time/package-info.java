/** A replaceable clock, the one polling loop, and clean-up on an interrupted thread. */
@NullMarked
package dev.fanfleet.core.internal.time;

import org.jspecify.annotations.NullMarked;
