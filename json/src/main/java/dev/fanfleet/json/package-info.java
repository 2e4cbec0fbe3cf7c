/** Descriptions, plans and results as data. Start at {@link dev.fanfleet.json.Json}. */
@NullMarked
package dev.fanfleet.json;

import org.jspecify.annotations.NullMarked;
