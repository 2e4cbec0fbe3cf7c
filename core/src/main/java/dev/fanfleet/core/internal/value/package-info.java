/** What immutable values share: their generation style and their refusals. */
@NullMarked
package dev.fanfleet.core.internal.value;

import org.jspecify.annotations.NullMarked;
