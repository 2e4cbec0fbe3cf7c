/** Runnable examples and benchmarks. */
@NullMarked
package dev.fanfleet.samples;

import org.jspecify.annotations.NullMarked;
