/** The types that every module shares: shells, sizes, mounts, events and errors. */
@NullMarked
package dev.fanfleet.core;

import org.jspecify.annotations.NullMarked;
