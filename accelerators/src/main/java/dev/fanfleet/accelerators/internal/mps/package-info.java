/** MPS control daemons and their clients. */
@NullMarked
package dev.fanfleet.accelerators.internal.mps;

import org.jspecify.annotations.NullMarked;
