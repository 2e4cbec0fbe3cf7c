/** Delivers events to a listener. */
@NullMarked
package dev.fanfleet.core.internal.event;

import org.jspecify.annotations.NullMarked;
