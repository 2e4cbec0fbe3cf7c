/** NVIDIA GPUs: nvidia-smi, CUDA's mask, and the arguments of container runtimes. */
@NullMarked
package dev.fanfleet.accelerators.internal.nvidia;

import org.jspecify.annotations.NullMarked;
