/** The check that ports can be reached between hosts. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.network;

import org.jspecify.annotations.NullMarked;
