/** The fields of each of Fanfleet's types. These are a stored format: add to them, and change none. */
@NullMarked
package dev.fanfleet.json.internal.types;

import org.jspecify.annotations.NullMarked;
