/** Matching devices against a selector. */
@NullMarked
package dev.fanfleet.accelerators.internal.select;

import org.jspecify.annotations.NullMarked;
