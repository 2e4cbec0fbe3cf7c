/** AMD GPUs: what the kernel says of them, and the rules for selecting them. */
@NullMarked
package dev.fanfleet.accelerators.internal.amd;

import org.jspecify.annotations.NullMarked;
