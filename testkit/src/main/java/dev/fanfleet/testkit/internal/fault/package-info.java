/** Injected faults, and when each one strikes. */
@NullMarked
package dev.fanfleet.testkit.internal.fault;

import org.jspecify.annotations.NullMarked;
