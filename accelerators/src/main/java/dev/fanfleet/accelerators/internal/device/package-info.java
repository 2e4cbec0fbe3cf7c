/** How devices are named and told apart. */
@NullMarked
package dev.fanfleet.accelerators.internal.device;

import org.jspecify.annotations.NullMarked;
