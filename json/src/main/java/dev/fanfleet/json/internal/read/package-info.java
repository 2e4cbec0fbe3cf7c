/** Reads what people type into values, and reports all of its faults together. */
@NullMarked
package dev.fanfleet.json.internal.read;

import org.jspecify.annotations.NullMarked;
