/** Runs checks in step, so that all their probes reach a host in one command. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.engine;

import org.jspecify.annotations.NullMarked;
