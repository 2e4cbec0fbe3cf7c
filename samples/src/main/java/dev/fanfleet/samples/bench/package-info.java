/** The benchmarks behind docs/performance.md. */
@NullMarked
package dev.fanfleet.samples.bench;

import org.jspecify.annotations.NullMarked;
