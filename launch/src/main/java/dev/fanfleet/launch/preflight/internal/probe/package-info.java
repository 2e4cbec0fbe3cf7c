/** What the built-in checks share: scripts, their answers, and comparison across hosts. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.probe;

import org.jspecify.annotations.NullMarked;
