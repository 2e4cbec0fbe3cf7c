/** Finds bad nodes by testing pairs: which pairs to test, and how to run their jobs. */
@NullMarked
package dev.fanfleet.launch.internal.search;

import org.jspecify.annotations.NullMarked;
