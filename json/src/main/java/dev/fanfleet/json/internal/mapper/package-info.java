/** Connects the types to Jackson, and writes values. */
@NullMarked
package dev.fanfleet.json.internal.mapper;

import org.jspecify.annotations.NullMarked;
