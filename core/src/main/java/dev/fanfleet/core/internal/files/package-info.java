/** Reads local directories as tar archives, and copies files to and from a host. */
@NullMarked
package dev.fanfleet.core.internal.files;

import org.jspecify.annotations.NullMarked;
