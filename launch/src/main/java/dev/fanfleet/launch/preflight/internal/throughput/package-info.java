/** Reads a dataset's block device on all hosts at once, and judges the speed. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.throughput;

import org.jspecify.annotations.NullMarked;
