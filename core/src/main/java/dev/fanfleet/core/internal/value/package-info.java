/** What immutable values share: the Immutables style, and argument checks. */
@NullMarked
package dev.fanfleet.core.internal.value;

import org.jspecify.annotations.NullMarked;
