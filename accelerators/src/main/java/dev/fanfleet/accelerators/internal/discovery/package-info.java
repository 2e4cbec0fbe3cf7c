/** Runs the vendors' tools on a host and combines their results into one inventory. */
@NullMarked
package dev.fanfleet.accelerators.internal.discovery;

import org.jspecify.annotations.NullMarked;
