/** The lock files behind leases. */
@NullMarked
package dev.fanfleet.accelerators.internal.lease;

import org.jspecify.annotations.NullMarked;
