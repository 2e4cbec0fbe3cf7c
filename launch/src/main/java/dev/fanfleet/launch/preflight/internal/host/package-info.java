/** Checks of the hosts' system, accounts, limits and ports. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.host;

import org.jspecify.annotations.NullMarked;
