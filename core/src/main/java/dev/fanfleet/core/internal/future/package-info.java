/** Turns blocking calls into futures. */
@NullMarked
package dev.fanfleet.core.internal.future;

import org.jspecify.annotations.NullMarked;
