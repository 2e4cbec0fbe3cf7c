/** Device names and PCI addresses, and the values that pass between the steps of a selection. */
@NullMarked
package dev.fanfleet.accelerators.internal.device;

import org.jspecify.annotations.NullMarked;
