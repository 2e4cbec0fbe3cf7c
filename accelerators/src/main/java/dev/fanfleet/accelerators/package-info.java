/** Discovery, selection, leases and CUDA MPS for NVIDIA and Gaudi devices. */
@NullMarked
package dev.fanfleet.accelerators;

import org.jspecify.annotations.NullMarked;
