/** Reads and draws the output of nccl-tests. */
@NullMarked
package dev.fanfleet.launch.internal.nccl;

import org.jspecify.annotations.NullMarked;
