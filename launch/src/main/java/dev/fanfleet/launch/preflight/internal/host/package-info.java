/** Checks of one host's system and accounts. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.host;

import org.jspecify.annotations.NullMarked;
