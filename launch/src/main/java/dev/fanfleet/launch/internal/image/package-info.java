/** Pulls a container image into a file. */
@NullMarked
package dev.fanfleet.launch.internal.image;

import org.jspecify.annotations.NullMarked;
