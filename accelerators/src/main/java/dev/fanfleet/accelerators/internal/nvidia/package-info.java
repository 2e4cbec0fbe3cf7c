/** NVIDIA GPUs: parsing nvidia-smi and CUDA_VISIBLE_DEVICES, and finding the best-connected GPUs. */
@NullMarked
package dev.fanfleet.accelerators.internal.nvidia;

import org.jspecify.annotations.NullMarked;
