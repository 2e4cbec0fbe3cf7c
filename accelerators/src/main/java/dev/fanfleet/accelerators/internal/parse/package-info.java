/** Reading the text that the vendors' tools print. */
@NullMarked
package dev.fanfleet.accelerators.internal.parse;

import org.jspecify.annotations.NullMarked;
