/** The simulated resources, the service's rules for them, and injected faults. */
@NullMarked
package dev.fanfleet.testkit.internal.cloud;

import org.jspecify.annotations.NullMarked;
