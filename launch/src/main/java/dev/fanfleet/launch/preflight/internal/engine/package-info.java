/** Runs the checks in rounds, so that all probes of a round reach a host in one command. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.engine;

import org.jspecify.annotations.NullMarked;
